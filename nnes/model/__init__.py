"""What an expert knows, and the one inference step from facts to answers."""
