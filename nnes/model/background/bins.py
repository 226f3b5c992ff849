"""Discretise facts: a category has one bin for each label, and a number has up to twelve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute

MOST_BINS = 12  # for a number, not counting the bin for its blank


@dataclass(frozen=True, eq=False)
class Bins:
    """Bins are numbered consecutively across the attributes. An attribute that the network does not read has none."""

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
        """(attributes,): the index of each one's first bin."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def facts(self) -> Array:
        """(bins,): the fact in the middle of each."""
        facts = self.centres.copy()
        facts[(self.starts + self.sizes - 1)[self._has_blank_bin]] = BLANK
        return facts

    @cached_property
    def holds_numbers(self) -> Array:
        """(bins,): false for a label's bin, and for a blank's."""
        return np.repeat([each.is_number for each in self.attributes], self.sizes) & (self.facts != BLANK)

    def totals(self, figures: Array) -> Array:
        """Figures (..., bins), each replaced by the sum over its attribute's bins."""
        return np.add.reduceat(figures, self.starts[self.read], axis=-1).repeat(self.sizes[self.read], axis=-1)

    def of(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.sizes[index])

    def along(self, index: int) -> slice:
        """A number's bins, without the one for its blank. Empty for a category."""
        size = (self.sizes[index] - self._has_blank_bin[index]) * self.attributes[index].is_number
        return slice(self.starts[index], self.starts[index] + size)

    def find(self, facts: Array) -> Array:
        """Facts (attributes, cases) to their bins (read, cases). An unknown fact gets the index len(self)."""
        found, (numbers, edges) = facts[self.read], self._edges
        unknown = np.isnan(found)
        found[numbers] = np.add.reduce((found.take(numbers, 0) >= edges).view(np.uint8), dtype=np.uint8)
        found += self._read_starts
        found[unknown] = len(self)
        return found.astype(np.intp)

    @cached_property
    def _read_starts(self) -> Array:
        return self.starts[self.read, None].astype(float)

    @cached_property
    def _has_blank_bin(self) -> Array:
        return np.array([each.is_number and each.blank for each in self.attributes]) & (self.sizes > 0)

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """Where the numbers are in `read`, and their bin edges (MOST_BINS, numbers, 1), padded with NaN."""
        numbers = np.flatnonzero([self.attributes[index].is_number for index in self.read])
        edges = np.full((MOST_BINS, len(numbers), 1), np.nan)
        for place, index in enumerate(self.read[numbers]):
            middles = self.facts[self.of(index)]
            edges[: len(middles) - 1, place, 0] = midway(middles)
        return numbers, edges


def midway(centres: Array) -> Array:
    return (centres[:-1] + centres[1:]) / 2
