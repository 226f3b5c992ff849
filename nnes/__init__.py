"""nnes."""
