"""The Adam optimiser: each weight moves by its gradient's running mean, divided by its root mean square."""

import numpy as np

from nnes.arrays import Array


class Adam:
    def __init__(self, weights: Array, beta1: float = 0.9, beta2: float = 0.95) -> None:
        self.weights, self.beta1, self.beta2 = weights, beta1, beta2
        self.steps = 0
        # Decaying sums, not averages: `step` folds the constant factors into the rate, which saves two array passes.
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: Array, rate: float | Array, factors: Array | None = None) -> None:
        """Move the weights in place. `factors` multiply each one's rate, and `gradient` is overwritten."""
        self.steps += 1
        self.mean *= self.beta1
        self.mean += gradient
        self.square *= self.beta2
        self.square += np.square(gradient, out=gradient)
        if self.steps % 64 == 1:  # a dead neuron's sums would decay to denormal floats, which are very slow
            self.mean += 1e-20
            self.square += 1e-16
        move = np.divide(self.mean, np.sqrt(self.square, out=gradient), out=gradient)
        move *= rate * (self._total_weight(self.beta2) ** 0.5 / self._total_weight(self.beta1))
        if factors is not None:
            move *= factors
        self.weights -= move

    def _total_weight(self, beta: float) -> float:
        """The total weight of a decaying sum's terms so far. Dividing by it is Adam's bias correction."""
        return (1 - beta**self.steps) / (1 - beta)
