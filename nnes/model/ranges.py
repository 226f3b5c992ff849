"""Which cases have numbers outside the learned ranges."""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute

WIDE = 30  # numbers; with more, an ordinary case often has a few that are a little outside their ranges
NO_CASES = np.empty(0, np.intp)


class Ranges:
    def __init__(self, attributes: Sequence[Attribute], learned_cases: int) -> None:
        self._numbers = np.flatnonzero([each.is_number and each.origin == "cases" for each in attributes])
        bounds = np.array([(each.low, each.high) for each in attributes], float)
        self._low, self._high = bounds[self._numbers].T[..., None]
        # A new number is the least or the greatest of n + 1 with a chance of 2 / (n + 1).
        self._expected = 2 * len(self._numbers) / (learned_cases + 1) if len(self._numbers) > WIDE else 0.0

    def exceeded(self, facts: Array) -> tuple[Array, Array, Array]:
        """The cases that are out of range, the attribute that is farthest out in each, and how many are out.

        In a wide table a case must have more numbers out than chance explains, or one that is very far out.
        """
        numbers = facts.take(self._numbers, 0)
        outside = (numbers < self._low) | ((numbers > self._high) & (numbers != BLANK))
        if not np.count_nonzero(outside):
            return NO_CASES, NO_CASES, NO_CASES
        cases = np.flatnonzero(outside.any(axis=0))
        numbers, outside = numbers[:, cases], outside[:, cases]
        widths = np.where(self._high > self._low, self._high - self._low, 1)
        excess = np.where(outside, np.maximum(self._low - numbers, numbers - self._high) / widths, 0)
        counts, spread = outside.sum(axis=0), self._expected**0.5
        kept = (counts > self._expected + 2 * spread) | (excess.max(axis=0) > spread)
        return cases[kept], self._numbers[excess.argmax(axis=0)[kept]], counts[kept]
