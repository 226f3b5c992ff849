"""BP's rules: how a gradient moves the weights, and how the learning rate adapts to each epoch's error.

Every member of a network has a rate of its own.
"""

import numpy as np

from nnes.arrays import Array
from nnes.training.adam import Adam
from nnes.training.published.settings import Published


class Fixed:
    """Steepest descent, with momentum if any."""

    def __init__(self, weights: Array, settings: Published) -> None:
        self.weights, self.settings = weights, settings  # (members, size), moved in place
        self.rates = np.full((len(weights), 1), settings.learning_rate, weights.dtype)
        self.velocity = np.zeros_like(weights)

    def step(self, gradient: Array) -> None:
        move = self.rates * gradient
        if self.settings.momentum:
            move = self.velocity = move + self.settings.momentum * self.velocity
        self.weights -= move

    def review(self, before: Array, after: Array) -> Array:
        """Given the members' errors around an epoch, adapt the rates, and say whose epoch is to be undone."""
        return np.zeros(len(after), bool)


class Adaptive(Fixed):
    """MATLAB's rule: undo an epoch that raises the error much, and slow down; speed up after one that lowers it."""

    def review(self, before: Array, after: Array) -> Array:
        undone = ~(after <= before * (1 + self.settings.error_rise))
        self.rates[after < before] *= self.settings.rate_growth
        self.rates[undone] *= self.settings.rate_shrink
        self.velocity[undone] = 0
        return undone


class Streak(Fixed):
    """The thesis's rule: add to the rate after a streak of falling errors, and take a share off when it ends."""

    def __init__(self, weights: Array, settings: Published) -> None:
        super().__init__(weights, settings)
        self.falls = np.zeros(len(weights), int)

    def review(self, before: Array, after: Array) -> Array:
        fell = after < before
        self.falls += 1
        long = fell & (self.falls > self.settings.streak)
        self.rates[long] += self.settings.rate_change
        self.rates[~fell] *= 1 - self.settings.rate_change
        self.falls[long | ~fell] = 0
        return super().review(before, after)


class Resilient(Fixed):
    """Rprop: each weight has its own step, which grows while its gradient keeps its sign, and halves when it flips."""

    GROWTH, SHRINK, LEAST, MOST = 1.2, 0.5, 1e-6, 50.0

    def __init__(self, weights: Array, settings: Published) -> None:
        super().__init__(weights, settings)
        self.rates = np.full_like(weights, settings.learning_rate)
        self.signs = np.zeros_like(weights)

    def step(self, gradient: Array) -> None:
        signs = np.sign(gradient)
        kept, flipped = signs * self.signs > 0, signs * self.signs < 0
        self.rates[kept] = np.minimum(self.rates[kept] * self.GROWTH, self.MOST)
        self.rates[flipped] = np.maximum(self.rates[flipped] * self.SHRINK, self.LEAST)
        signs[flipped] = 0  # it overshot, so skip this step
        self.signs = signs
        self.weights -= self.rates * signs


class AdamRule(Fixed):
    """Adam, with its authors' decay rates."""

    def __init__(self, weights: Array, settings: Published) -> None:
        super().__init__(weights, settings)
        self.adam = Adam(weights, 0.9, 0.999)

    def step(self, gradient: Array) -> None:
        self.adam.step(gradient.copy(), self.rates)


RULES = {"fixed": Fixed, "adaptive": Adaptive, "streak": Streak, "rprop": Resilient, "adam": AdamRule}
