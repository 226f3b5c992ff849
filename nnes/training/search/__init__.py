"""The default learner: GA-BP that also evolves the structure, the inputs and the penalties."""
