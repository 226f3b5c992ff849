"""What texts and codes have in common: their features are the scores of a sparse linear model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.kinds.compound import Compound, Feature


@dataclass(frozen=True)
class Score:
    """One output of the model. Over the cases its mean is about 0, and its standard deviation about 1."""

    name: str = ""
    unit: float = 1.0  # of its weights, which are small whole numbers so that they take little room
    offset: float = 0.0
    low: float = 0.0
    high: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored(Compound):
    scores: tuple[Score, ...] = ()
    weights: Array = field(default_factory=lambda: np.zeros((0, 0), np.int16))  # (scores, slots)

    def parts(self) -> Iterator[Feature]:
        return (Feature(score.name, low=score.low, high=score.high) for score in self.scores)

    @cached_property
    def constants(self) -> Array:
        """(4, scores, 1): their units, offsets, and lowest and highest values."""
        return np.array([(score.unit, score.offset, score.low, score.high) for score in self.scores]).T[..., None]

    def check_weights(self, slots: int) -> None:
        if self.scores and (self.weights.shape != (len(self.scores), slots) or not np.isfinite(self.weights).all()):
            raise ValueError(f"{self.name} needs a finite weight for each of its scores and terms")

    def summed(self, rows: Array, slots: Array, cells: int) -> Array:
        """(scores, cells): the sum of the weights in the slots of each cell."""
        return np.array([np.bincount(rows, weights[slots], cells) for weights in self.weights], float)

    def scored(self, sums: Array, known: Array) -> Array:
        """(scores, cells): the features of cells with these sums, or NaN for those that are not `known`."""
        unit, offset, low, high = self.constants
        return np.where(known, (sums * unit + offset).clip(low, high), np.nan)
