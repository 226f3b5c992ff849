"""The exchanging commands."""
