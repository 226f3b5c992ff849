"""Each attribute's facts sorted into a few bins: one for each label of a category, and a dozen along a number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute

MOST_BINS = 12  # along a number; its blank has one more


@dataclass(frozen=True, eq=False)
class Bins:
    """Bins are numbered through all the attributes. An attribute that the network does not read has none."""

    attributes: tuple[Attribute, ...]
    sizes: Array  # (attributes,): how many bins each has
    centres: Array  # (bins,): a label's index, or the mean of the numbers; a blank's bin is its attribute's last
    spreads: Array  # (bins,): the standard deviation of the numbers

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def read(self) -> Array:
        """The positions of the attributes that have bins."""
        return np.flatnonzero(self.sizes)

    @cached_property
    def starts(self) -> Array:
        """(attributes,): the number of each one's first bin."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def facts(self) -> Array:
        """(bins,): the fact in the middle of each."""
        facts = self.centres.copy()
        facts[(self.starts + self.sizes - 1)[self._blankable]] = BLANK
        return facts

    def of(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.sizes[index])

    def along(self, index: int) -> slice:
        """Those of an attribute's bins that lie along a scale: none of a category's, and not a number's blank."""
        size = (self.sizes[index] - self._blankable[index]) * self.attributes[index].is_number
        return slice(self.starts[index], self.starts[index] + size)

    def find(self, facts: Array) -> Array:
        """Facts (attributes, cases) to their bins (read, cases). An unknown fact gets the number after the last."""
        facts, (numbers, edges) = facts[self.read], self._edges
        places = facts.copy()
        places[numbers] = (facts[numbers] >= edges).view(np.uint8).sum(axis=0, dtype=np.uint8)
        places += self.starts[self.read, None]
        places[np.isnan(facts)] = len(self)
        return places.astype(np.intp)

    @cached_property
    def _blankable(self) -> Array:
        return np.array([each.is_number and each.blank for each in self.attributes]) & (self.sizes > 0)

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """Which of those read are numbers, and (edges, numbers, 1) midway between their centres, padded with NaN."""
        numbers = np.flatnonzero([self.attributes[index].is_number for index in self.read])
        edges = np.full((MOST_BINS, len(numbers), 1), np.nan)
        for place, index in enumerate(self.read[numbers]):
            middles = self.facts[self.of(index)]
            edges[: len(middles) - 1, place, 0] = midway(middles)
        return numbers, edges


def midway(centres: Array) -> Array:
    return (centres[:-1] + centres[1:]) / 2
