"""The consulting commands."""
