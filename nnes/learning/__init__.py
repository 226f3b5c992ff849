"""From a table and a recipe to an expert."""
