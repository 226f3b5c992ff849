"""The predicting commands."""
