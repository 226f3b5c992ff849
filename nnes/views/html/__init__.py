"""Blocks as HTML, for the server's pages, the report and notebooks."""
