"""What a human expert wrote down: rules, formulas, and when a question makes sense."""
