"""The expert, its answers, its interview and its reasons."""
