"""Results as blocks for a person, which a terminal and a page both render, and as JSON data for a program."""
