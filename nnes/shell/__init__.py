"""The commands, the shell and all that they show."""
