"""The evaluating commands."""
