"""Attributes to numbers, and a network's outputs to labels and values."""
