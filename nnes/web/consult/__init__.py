"""The pages for someone who consults an expert."""
