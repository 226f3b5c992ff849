"""The plotting commands."""
