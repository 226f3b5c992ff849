"""The diffing commands."""
