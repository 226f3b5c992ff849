"""The teaching commands."""
