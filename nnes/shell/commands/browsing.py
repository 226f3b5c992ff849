"""The browsing commands."""
