"""Backpropagation, the genetic algorithm, and the drivers that join them."""
