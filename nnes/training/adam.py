"""Adam: each weight moves by its gradient's running mean over its running size."""

import numpy as np

from nnes.arrays import Array


class Adam:
    def __init__(self, weights: Array, beta1: float = 0.9, beta2: float = 0.95) -> None:
        self.weights, self.beta1, self.beta2 = weights, beta1, beta2
        self.steps = 0
        # Plain decaying sums: their constant factors go into the rate, which saves two passes a step.
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: Array, rate: float | Array) -> None:
        """Move the weights in place, using `gradient` up as scratch space."""
        self.steps += 1
        self.mean *= self.beta1
        self.mean += gradient
        self.square *= self.beta2
        self.square += np.square(gradient, out=gradient)
        if self.steps % 64 == 1:  # a dead neuron's sums would decay to denormals, which some processors crawl through
            self.mean += 1e-20
            self.square += 1e-16
        move = np.divide(self.mean, np.sqrt(self.square, out=gradient), out=gradient)
        move *= rate * (self._terms(self.beta2) ** 0.5 / self._terms(self.beta1))
        self.weights -= move

    def _terms(self, beta: float) -> float:
        """What a decaying sum of ones has reached."""
        return (1 - beta**self.steps) / (1 - beta)
