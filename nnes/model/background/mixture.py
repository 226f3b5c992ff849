"""A mixture model of the cases. A component is a cluster of similar cases, stored as a histogram of each attribute."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.background.bins import Bins

SMOOTHING = 0.2  # the share of a numeric bin's count that moves to each neighbouring bin
PRIOR_CASES = 0.4  # pseudo-counts added to each component, distributed like the cases as a whole
TEMPERING = 0.25  # facts are not truly independent within a component, so n of them count as n ** (1 - TEMPERING)
QUANTILES = 64  # tabulated for each attribute in each component
LOG_SCALE = 16  # log likelihoods are scaled and rounded to integers, so their sums are exact in any batch
MISMATCH = 8  # the distance to a label that a component lacks, and to a number one standard deviation away
GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples, modulo 1, are evenly spread


@dataclass(frozen=True, eq=False)
class Mixture:
    bins: Bins
    counts: Array  # (components, bins)

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def likelihoods(self) -> Array:
        """(components, bins): the smoothed probability of each bin, given the component."""
        counts, numeric = self.counts.copy(), self.bins.holds_numbers
        neighbours = numeric[:-1] & numeric[1:]
        neighbours[self.bins.starts[self.bins.read[1:]] - 1] = False
        flow = SMOOTHING * np.diff(counts) * neighbours
        counts[:, :-1] += flow
        counts[:, 1:] -= flow
        counts += PRIOR_CASES * self._normalised(self.counts.sum(axis=0, keepdims=True) + 0.5)
        return self._normalised(counts)

    def posterior(self, facts: Array) -> Array:
        """(cases, components): each component's unnormalised posterior probability, given the known facts."""
        bins = self.bins.find(facts)
        logs, known = sum_over_facts(self._log_likelihoods, bins), (bins < len(self.bins)).sum(axis=0).clip(1)
        logs -= logs.max(axis=1, keepdims=True)
        return np.exp(logs * (known[:, None] ** -TEMPERING / LOG_SCALE).astype(np.float32)) * self._priors

    def sample_components(self, facts: Array, levels: Array) -> Array:
        """(cases, draws): inverse-CDF samples from each case's posterior, at `levels` (cases or 1, draws) in [0, 1)."""
        # One running sum spans all the cases, so that one search serves them all. Integers keep it exact.
        cumulative = (self.posterior(facts) * 2**30).astype(np.int64).cumsum().reshape(-1, len(self))
        starts = np.append(0, cumulative[:-1, -1])[:, None]
        points = starts + (levels * (cumulative[:, -1:] - starts)).astype(np.int64)
        return cumulative.ravel().searchsorted(points, side="right") % len(self)

    @cached_property
    def quantiles(self) -> Array:
        """(read, components, QUANTILES): each component's levels are shifted, so that rare facts appear in some."""
        offsets = (0.5 + GOLDEN_RATIO * np.arange(len(self))[:, None]) % 1
        levels = (np.arange(QUANTILES) + offsets) / QUANTILES
        return np.stack([self._quantiles(index, levels) for index in self.bins.read])

    @cached_property
    def distances(self) -> Array:
        """(bins + 1, components): the distance from each bin to the component's nearest occupied bin."""
        return self.distances_given(least_count=1)

    def distances_given(self, least_count: int) -> Array:
        """`distances`, where a bin is at distance 0 only if it holds `least_count` cases. 2 gives leave-one-out."""
        distances = np.full(self.counts.shape, float(MISMATCH))
        for index in self.bins.read:
            along = self.bins.along(index)
            if self.bins.centres[along].size > 1:
                apart = np.where(self.counts[:, None, along] > 0, self._between_bins(along), np.inf)
                distances[:, along] = apart.min(axis=2)
        distances[self.counts >= least_count] = 0
        return lookup_table(distances.clip(0, 16 * MISMATCH))

    def _between_bins(self, along: slice) -> Array:
        """(bins, bins): squared standardised distances between a number's bins. The diagonal is infinite."""
        centres, cases = self.bins.centres[along], self.counts[:, along].sum(axis=0) + 1
        variance = np.average(np.square(centres - np.average(centres, weights=cases)), weights=cases) or 1
        return MISMATCH * np.square(centres - centres[:, None]) / variance + np.diag(np.full(len(centres), np.inf))

    def _quantiles(self, index: int, levels: Array) -> Array:
        attribute, own, rows = self.bins.attributes[index], self.bins.of(index), np.arange(len(self))[:, None]
        likelihoods = self.likelihoods[:, own].ravel()
        cumulative = likelihoods.cumsum()
        found = cumulative.searchsorted(rows + levels).clip(max=len(cumulative) - 1)
        places = found % self.bins.sizes[index]
        if attribute.labels:
            return places.astype(float)
        within = 0.5 - (cumulative[found] - rows - levels) / likelihoods[found]  # position in the bin, -0.5 to 0.5
        # A uniform distribution is sqrt(12) standard deviations wide.
        numbers = self.bins.facts[own][places] + 12**0.5 * self.bins.spreads[own][places] * within
        return np.where(np.isinf(numbers), numbers, numbers.clip(attribute.low, attribute.high))

    @cached_property
    def _log_likelihoods(self) -> Array:
        return lookup_table(LOG_SCALE * np.log(self.likelihoods).clip(-15, 0))

    @cached_property
    def _priors(self) -> Array:
        return (self.counts.sum(axis=1) / self.counts.sum()).astype(np.float32)

    def _normalised(self, counts: Array) -> Array:
        """Counts (components, bins), scaled to sum to 1 over each attribute's bins."""
        return counts / self.bins.totals(counts)


def lookup_table(figures: Array) -> Array:
    """Figures (components, bins) as an int16 table (bins + 1, components). The last row, for unknown facts, is 0."""
    return np.ascontiguousarray(np.rint(np.pad(figures.T, ((0, 1), (0, 0)))), np.int16)


def sum_over_facts(lookup: Array, bins: Array) -> Array:
    """(cases, components): the sum of the table's rows for each case's bins (read, cases)."""
    return lookup.take(bins, axis=0).sum(axis=0, dtype=np.int16 if len(bins) <= 128 else np.int32)
