"""Files and frames to a typed table, and back."""
