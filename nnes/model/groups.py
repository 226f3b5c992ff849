"""Groups of similar cases, known only by how many of their facts fall in each bin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.bins import Bins

BLUR = 0.2  # of a bin's count goes to each neighbour along a number
DOUBT = 0.4  # imagined cases in each group that are like the cases at large
TEMPER = 0.25  # facts are not truly independent within a group, so n of them count as n ** (1 - TEMPER)
FINENESS = 64  # quantiles kept of each attribute in each group
NAT = 16  # log likelihoods are whole sixteenths, so that they add up alike in any batch
MISMATCH = 8  # the gap to a value that a group lacks; one standard deviation along a number counts the same
GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Groups:
    bins: Bins
    counts: Array  # (groups, bins)

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def shares(self) -> Array:
        """(groups, bins): the chance that a new case of the group has its fact in the bin."""
        bins, counts = self.bins, self.counts.copy()
        for index in bins.read:
            along = counts[:, bins.along(index)]
            flow = BLUR * np.diff(along)
            along[:, :-1] += flow
            along[:, 1:] -= flow
        counts += DOUBT * self._by_attribute(self.counts.sum(axis=0, keepdims=True) + 0.5)
        return self._by_attribute(counts)

    def odds(self, facts: Array) -> Array:
        """(cases, groups): how likely each group is, given the known facts, in proportion to the others."""
        bins = self.bins.find(facts)
        logs, known = sum_over_facts(self._logs, bins), (bins < len(self.bins)).sum(axis=0).clip(1)
        logs -= logs.max(axis=1, keepdims=True)
        return np.exp(logs * (known[:, None] ** -TEMPER / NAT).astype(np.float32)) * self._sizes

    def pick(self, facts: Array, levels: Array) -> Array:
        """(cases, picks): for each case, the groups at some `levels` (cases or 1, picks) of its cumulative odds."""
        ladder = (self.odds(facts) * 2**30).astype(np.int64).cumsum().reshape(-1, len(self))  # through all the cases
        floors = np.append(0, ladder[:-1, -1])[:, None]
        heights = floors + (levels * (ladder[:, -1:] - floors)).astype(np.int64)
        return ladder.ravel().searchsorted(heights, side="right") % len(self)

    @cached_property
    def quantiles(self) -> Array:
        """(read, groups, FINENESS): evenly likely facts. Each group's are offset, so that rare facts are among them."""
        offsets = (0.5 + GOLDEN * np.arange(len(self))[:, None]) % 1
        levels = (np.arange(FINENESS) + offsets) / FINENESS
        return np.stack([self._quantiles(index, levels) for index in self.bins.read])

    @cached_property
    def gaps(self) -> Array:
        """(bins + 1, groups): how far each bin is from the nearest that the group has a case in."""
        return self.gaps_given(own_cases=1)

    def gaps_given(self, own_cases: int) -> Array:
        """The gaps, where it takes `own_cases` in a bin to close its own. With two, a case does not count itself."""
        gaps = np.full(self.counts.shape, float(MISMATCH))
        for index in self.bins.read:
            along = self.bins.along(index)
            if self.bins.centres[along].size > 1:
                apart = np.where(self.counts[:, None, along] > 0, self._apart(along), np.inf)
                gaps[:, along] = apart.min(axis=2)
        gaps[self.counts >= own_cases] = 0
        return _lookup(gaps.clip(0, 16 * MISMATCH))

    def _apart(self, along: slice) -> Array:
        """(bins, bins): squared distances along a number, in its standard deviations. A bin is not near itself."""
        centres, cases = self.bins.centres[along], self.counts[:, along].sum(axis=0) + 1
        variance = np.average(np.square(centres - np.average(centres, weights=cases)), weights=cases) or 1
        return MISMATCH * np.square(centres - centres[:, None]) / variance + np.diag(np.full(len(centres), np.inf))

    def _quantiles(self, index: int, levels: Array) -> Array:
        attribute, own, rows = self.bins.attributes[index], self.bins.of(index), np.arange(len(self))[:, None]
        shares = self.shares[:, own].ravel()
        ladder = shares.cumsum()
        rungs = ladder.searchsorted(rows + levels).clip(max=len(ladder) - 1)
        places = rungs % self.bins.sizes[index]
        if attribute.labels:
            return places.astype(float)
        within = 0.5 - (ladder[rungs] - rows - levels) / shares[rungs]  # from -0.5 to 0.5
        numbers = self.bins.facts[own][places] + 12**0.5 * self.bins.spreads[own][places] * within
        return np.where(np.isinf(numbers), numbers, numbers.clip(attribute.low, attribute.high))

    @cached_property
    def _logs(self) -> Array:
        return _lookup(NAT * np.log(self.shares).clip(-15, 0))

    @cached_property
    def _sizes(self) -> Array:
        return (self.counts.sum(axis=1) / self.counts.sum()).astype(np.float32)

    def _by_attribute(self, counts: Array) -> Array:
        """Counts (groups, bins) as shares of their attribute's."""
        read = self.bins.read
        return counts / np.add.reduceat(counts, self.bins.starts[read], axis=1).repeat(self.bins.sizes[read], axis=1)


def _lookup(figures: Array) -> Array:
    """Figures (groups, bins) as small whole numbers (bins + 1, groups), of which an unknown fact's are nought."""
    return np.ascontiguousarray(np.rint(np.pad(figures.T, ((0, 1), (0, 0)))), np.int16)


def sum_over_facts(lookup: Array, bins: Array) -> Array:
    """(cases, groups): the sum of the figures for each case's bins (read, cases)."""
    return lookup.take(bins, axis=0).sum(axis=0, dtype=np.int16 if len(bins) <= 128 else np.int32)
