"""The knowledge base: its schema and its store."""
