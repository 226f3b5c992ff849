"""The kinds of column that give several features, such as lists and dates. Each kind is one file."""
