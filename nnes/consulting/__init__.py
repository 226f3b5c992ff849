"""The interview: which fact to ask for next, and when to stop."""
