"""The managing commands."""
