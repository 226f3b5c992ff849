"""The knowledge base: every version of every expert, in tables that plain SQL can read."""
