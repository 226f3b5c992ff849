"""Novelty detection: whether a case's facts fit none of the mixture's components.

A case's misfit to a component is the sum of its known facts' deviances, each less the mean among the component's own
cases. It is worked out from the histograms alone, so it adds nothing about any case to what an expert stores.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.background.mixture import Mixture, lookup_table, sum_over_facts

LEAST_SPREAD = 0.1  # of a number within a component, as a share of its standard deviation over all cases
MOST_DEVIANCE = 25  # of one fact: five standard deviations
WELL_OUTSIDE = 0.15  # a number this share of its range beyond that range has the most deviance
SCALE = 8  # deviances are scaled and rounded to integers, so their sums are exact in any batch


@dataclass(frozen=True, eq=False)
class Misfit:
    mixture: Mixture

    def to_components(self, facts: Array) -> Array:
        """(cases, components), from facts (attributes, cases)."""
        return sum_over_facts(self._table, self.mixture.bins.find(facts)) / SCALE + self._outside(facts)[:, None]

    def least(self, facts: Array) -> Array:
        """(cases,): the misfit to the component that fits best."""
        nearest = sum_over_facts(self._table, self.mixture.bins.find(facts)).min(axis=1)
        return nearest / SCALE + self._outside(facts)

    def after_each_reply(self, facts: Array) -> Array:
        """(bins,): one case's least misfit, if it also had a fact in each bin."""
        return (self.to_components(facts) + self._table[:-1] / SCALE).min(axis=1)

    def _outside(self, facts: Array) -> Array:
        """(cases,): the deviance of numbers well outside their ranges, which the outermost bins would hide."""
        numbers, low, high = self._bounds
        given = facts[numbers]
        outside = (given < low) | ((given > high) & np.isfinite(given))
        return MOST_DEVIANCE * outside.sum(axis=0) if np.count_nonzero(outside) else np.zeros(facts.shape[1])

    @cached_property
    def _bounds(self) -> tuple[Array, Array, Array]:
        bins = self.mixture.bins
        numbers = np.array([index for index in bins.read if bins.attributes[index].is_number], np.intp)
        ranges = np.array([(bins.attributes[index].low, bins.attributes[index].high) for index in numbers])
        low, high = ranges.reshape(-1, 2).T[..., None]
        return numbers, low - WELL_OUTSIDE * (high - low), high + WELL_OUTSIDE * (high - low)

    @cached_property
    def _table(self) -> Array:
        """(bins + 1, components). A label's deviance is -2 log p, and a number's is its squared z-score."""
        bins, counts = self.mixture.bins, self.mixture.counts
        deviances = np.where(bins.holds_numbers, self._squared_scores(), -2 * np.log(self.mixture.likelihoods))
        deviances = deviances.clip(max=MOST_DEVIANCE)
        return lookup_table(SCALE * (deviances - self._mean(deviances, counts)))

    def _squared_scores(self) -> Array:
        """(components, bins). A component's variance is shrunk halfway to the mean variance of all components."""
        bins = self.mixture.bins
        counts = self.mixture.counts * bins.holds_numbers
        pooled = counts.sum(axis=0, keepdims=True)
        overall = self._mean(np.square(bins.centres - self._mean(bins.centres, pooled)) + bins.spreads**2, pooled)
        squares = np.square(bins.centres - self._mean(bins.centres, counts))
        within = self._mean(squares + bins.spreads**2, counts)
        variance = (within + within.mean(axis=0)) / 2 + LEAST_SPREAD**2 * overall
        return np.divide(squares, variance, out=np.zeros_like(squares), where=variance > 0)

    def _mean(self, figures: Array, counts: Array) -> Array:
        """The mean of the figures over each attribute's bins, repeated for each of those bins."""
        totals = self.mixture.bins.totals
        return totals(figures * counts) / totals(counts).clip(1)


def fact_counts(read: int) -> Array:
    """The numbers of known facts that have a stored limit: 1, 2, 4 and so on, and then all that the network reads."""
    return np.minimum(2 ** np.arange((read - 1).bit_length() + 1), read)


@dataclass(frozen=True, eq=False)
class Novelty:
    misfit: Misfit
    limits: Array  # the most misfit of an ordinary case, for each of the `fact_counts`

    def unfamiliar(self, facts: Array) -> Array:
        """(cases,): whether the known facts fit no component."""
        limit = self._limit(self._known(facts)) if np.count_nonzero(np.isnan(facts)) else self.limits[-1]
        return self.misfit.least(facts) > limit

    def power(self, facts: Array) -> Array:
        """(attributes,): the chance that one more fact would make a case unfamiliar, if it were of a new class.

        The new class's fact is taken to be like that of any learned case, whatever its other facts.
        """
        mixture = self.misfit.mixture
        bins, shares = mixture.bins, mixture.counts.sum(axis=0)
        exposes = self.misfit.after_each_reply(facts) > self._limit(self._known(facts) + 1)
        power = np.zeros(len(facts))
        power[bins.read] = np.add.reduceat(exposes * shares / bins.totals(shares), bins.starts[bins.read])
        return power

    def _known(self, facts: Array) -> Array:
        return np.count_nonzero(~np.isnan(facts)[self.misfit.mixture.bins.read], axis=0)

    def _limit(self, known: Array) -> Array:
        return np.interp(known, fact_counts(len(self.misfit.mixture.bins.read)), self.limits)
