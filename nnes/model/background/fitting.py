"""Fit the background's mixture model to the cases, coarsely enough that no case can be recovered from it.

Components and bins are measured in individuals: a subject's cases count once, and so do the copies of a case.
"""

import heapq
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.background.bins import MOST_BINS, Bins, midway
from nnes.model.background.distribution import Background
from nnes.model.background.limits import FEWEST_FOR_LIMITS, novelty_limits
from nnes.model.background.mixture import MISMATCH, Mixture, sum_over_facts
from nnes.model.background.novelty import Misfit
from nnes.model.columns import BLANK, Attribute
from nnes.model.inputs import Encoding
from nnes.model.rounding import SHARED_BY, count_distinct, rounded, rounded_level, rounded_range, significant

SMALLEST_CLUSTER = 10
SMALLEST_BIN = SHARED_BY
MOST_COMPONENTS = 128  # unless there are more classes
MOST_COUNTS = 200_000  # components times bins
MOST_CASES = 5000
MOST_FEATURES = 8  # clustering features for one category; further labels share them


def fit_background(
    encoding: Encoding,
    facts: Array,
    strata: Array,
    individuals: Array,
    rng: Generator,
    classes: bool = False,
    wanted: Array | None = None,
) -> Background:
    """Summarise the cases' facts (attributes, cases).

    `strata` (cases,) numbers their classes, or bands of a value, and `individuals` (cases,) their individuals.
    Only `classes` get the limits by which a case of a new class is told. `wanted` (attributes,) marks the facts to
    summarise, where rules or formulas make them differ from those that the network reads.
    """
    attributes = encoding.attributes
    sample = rng.choice(len(strata), min(len(strata), MOST_CASES), replace=False)
    facts, strata, individuals = facts[:, sample], strata[sample], individuals[sample]
    if count_distinct(individuals) < SMALLEST_CLUSTER:  # any summary of so few would reveal them
        facts = _spread_evenly(attributes)
        strata, individuals = np.zeros(facts.shape[1], int), np.arange(facts.shape[1])
    wanted = encoding.used if wanted is None else wanted
    bins = _choose_bins(attributes, facts, individuals, wanted if wanted.any() else ~wanted)
    found = bins.find(facts)
    members, counts = _components(bins, found, strata, individuals)
    arrays = {
        "sizes": bins.sizes,
        "steps": np.array([_resolution(row[:200]) for row in facts]),
        "centres": bins.centres,
        "spreads": bins.spreads,
        "counts": counts.astype(np.int32),
        "reach": np.array([_outlier_threshold(Mixture(bins, counts), found, members)]),
    }
    if classes and encoding.size and count_distinct(individuals) >= FEWEST_FOR_LIMITS:

        def misfit_from(cases: Array) -> Misfit:
            own = _with_ranges_of(bins, facts[:, cases], individuals[cases])
            return Misfit(Mixture(own, _components(bins, found[:, cases], strata[cases], individuals[cases])[1]))

        arrays["limits"] = novelty_limits(misfit_from, facts, bins.read, individuals, rng)
    return Background(attributes, arrays)


def _with_ranges_of(bins: Bins, facts: Array, individuals: Array) -> Bins:
    """With the ranges of these cases alone, so that a held-out case falls outside them as often as a new one will."""
    attributes = list(bins.attributes)
    for index in bins.read:
        if attributes[index].is_number and (filled := facts[index] != BLANK).any():
            low, high = rounded_range(facts[index, filled], individuals[filled])
            attributes[index] = replace(attributes[index], low=low, high=high)
    return replace(bins, attributes=tuple(attributes))


def _components(bins: Bins, found: Array, strata: Array, individuals: Array) -> tuple[list[Array], Array]:
    """Each component's cases, and their histograms (components, bins)."""
    members = _cluster(_features(bins, found), strata, individuals, MOST_COUNTS // len(bins))
    counts = [np.bincount(found[:, cluster].ravel(), minlength=len(bins)) for cluster in members]
    return members, np.array(counts, float)


def _spread_evenly(attributes: Sequence[Attribute], count: int = 2 * SMALLEST_CLUSTER - 1) -> Array:
    lows, highs = np.array([(each.low, each.high) for each in attributes], float).T
    labels = np.array([len(each.labels) for each in attributes])[:, None]
    return np.where(labels, np.arange(count) % labels.clip(1), np.linspace(lows, highs, count, axis=1))


def _choose_bins(attributes: tuple[Attribute, ...], facts: Array, individuals: Array, used: Array) -> Bins:
    moments = [
        _bins_of(attribute, row, individuals) if wanted else np.empty((2, 0))
        for attribute, row, wanted in zip(attributes, facts, used, strict=True)
    ]
    return Bins(attributes, np.array([each.shape[1] for each in moments]), *np.hstack(moments))


def _bins_of(attribute: Attribute, facts: Array, individuals: Array) -> Array:
    """(2, bins): their centres and spreads."""
    if attribute.labels:
        return np.outer([1.0, 0.0], range(len(attribute.labels)))
    order = facts.argsort()[: np.count_nonzero(facts != BLANK)]
    numbers, individuals = facts[order], individuals[order]
    if count_distinct(individuals) < SMALLEST_BIN:
        numbers, individuals = np.linspace(attribute.low, attribute.high, SMALLEST_BIN), np.arange(SMALLEST_BIN)
    count = min(MOST_BINS, count_distinct(individuals) // SMALLEST_BIN)
    centres, _ = _moments(numbers, np.arange(count) * len(numbers) // count)
    starts = [0]  # cut midway between the centres, so that equal numbers share a bin
    for start in numbers.searchsorted(midway(np.unique(centres))).tolist():
        if min(count_distinct(individuals[starts[-1] : start]), count_distinct(individuals[start:])) >= SMALLEST_BIN:
            starts.append(start)
    moments = _rounded_moments(numbers, np.array(starts))
    moments[0] = moments[0].clip(attribute.low, attribute.high)
    return np.hstack([_without_sparse_bins(moments, numbers, individuals), np.zeros((2, int(attribute.blank)))])


def _rounded_moments(numbers: Array, starts: Array) -> Array:
    """Rounded, since in a bin of two values the exact mean plus or minus the exact spread would be those values."""
    moments = [
        (rounded(centre, spread / 2) if spread else rounded_level(centre, numbers), significant(spread, 1))
        for centre, spread in _moments(numbers, starts).T
    ]
    return np.array(sorted(moments)).T


def _without_sparse_bins(moments: Array, numbers: Array, individuals: Array) -> Array:
    """A number belongs to the nearest centre. Drop centres until each has enough individuals."""
    while True:
        sizes = [count_distinct(part) for part in np.split(individuals, numbers.searchsorted(midway(moments[0])))]
        if min(sizes) >= SMALLEST_BIN:
            return moments
        moments = np.delete(moments, np.argmin(sizes), axis=1)


def _moments(numbers: Array, starts: Array) -> Array:
    """(2, runs): the mean and standard deviation of each run of sorted numbers."""
    sizes = np.diff(starts, append=len(numbers))
    offsets = numbers - numbers[starts].repeat(sizes)
    mean, square = np.add.reduceat([offsets, offsets * offsets], starts, axis=1) / sizes
    return np.array([numbers[starts] + mean, np.sqrt(np.maximum(square - mean * mean, 0))])


def _resolution(numbers: Array) -> float:
    """The last decimal place that the numbers are written to, or 0 where it is too fine to matter."""
    scaled = numbers[numbers != BLANK] * 10.0 ** np.arange(5)[:, None]
    whole = (abs(scaled - scaled.round()) <= 1e-9 * abs(scaled)).all(axis=1)
    return 10.0 ** -int(whole.argmax()) if whole.any() else 0.0


def _features(bins: Bins, found: Array) -> Array:
    """(cases, features), in which similar cases are close: a number's rank, and a flag for each label."""
    features = []
    for index, places in zip(bins.read, found - bins.starts[bins.read, None], strict=True):
        if bins.attributes[index].is_number:
            features.append(places[None] / (places.std() or 1))
        else:
            features.append(places % MOST_FEATURES == np.arange(min(bins.sizes[index], MOST_FEATURES))[:, None])
    return np.ascontiguousarray(np.concatenate(features, dtype=np.float32).T)


def _cluster(features: Array, strata: Array, individuals: Array, limit: int) -> list[Array]:
    """Divisive clustering: start from the strata, and keep splitting the largest cluster. Returns each one's cases."""
    heap = [(-len(cluster), cluster[0], cluster) for cluster in _pooled(strata, individuals, max(1, limit))]
    heapq.heapify(heap)
    whole: list[Array] = []
    while heap and len(heap) + len(whole) < min(MOST_COMPONENTS, limit):
        cluster = heapq.heappop(heap)[2]
        halves = _halves(features[cluster], individuals[cluster])
        if not halves:
            whole.append(cluster)
        for half in halves:
            heapq.heappush(heap, (-len(half), cluster[half[0]], cluster[half]))
    return whole + [cluster for _, _, cluster in heap]


def _pooled(strata: Array, individuals: Array, limit: int) -> list[Array]:
    """The cases of each stratum, with small strata pooled until they are large enough and few enough."""
    least = 0 if len(np.unique(strata)) <= limit else len(strata) // limit
    pools = [np.empty(0, int)]
    for cases in sorted((np.flatnonzero(strata == each) for each in np.unique(strata)), key=len):
        if len(pools[-1]) >= least and count_distinct(individuals[pools[-1]]) >= SMALLEST_CLUSTER:
            pools.append(np.empty(0, int))
        pools[-1] = np.append(pools[-1], cases)
    if count_distinct(individuals[pools[-1]]) < SMALLEST_CLUSTER:
        pools[-2:] = [np.concatenate(pools[-2:])]
    return pools


def _halves(features: Array, individuals: Array) -> tuple[Array, ...]:
    """Split the cases along their first principal component, as near its mean as leaves both sides large enough.

    Returns nothing if no split does.
    """
    if count_distinct(individuals) < 2 * SMALLEST_CLUSTER:
        return ()
    features = features - features.mean(axis=0)
    projections = features @ features[np.vecdot(features, features).argmax()]
    for _ in range(3):  # power iteration
        projections = features @ ((projections / (abs(projections).max() or 1)) @ features)
    order = projections.argsort()
    first, last = _enough_cases(individuals[order]), len(order) - _enough_cases(individuals[order[::-1]])
    cut = min(max(int((projections < 0).sum()), first), last)
    return (order[:cut], order[cut:]) if first <= last else ()


def _enough_cases(individuals: Array) -> int:
    """How many of the first cases it takes to include SMALLEST_CLUSTER individuals."""
    return int(np.sort(np.unique(individuals, return_index=True)[1])[SMALLEST_CLUSTER - 1]) + 1


def _outlier_threshold(mixture: Mixture, found: Array, members: Sequence[Array]) -> float:
    """The outlier threshold: 1.5 times the 99.5th percentile of the leave-one-out distance to the nearest component."""
    without_self, nearest = mixture.distances_given(least_count=2), []
    for number, cluster in enumerate(members):
        distances = sum_over_facts(mixture.distances, found[:, cluster])
        distances[:, number] = without_self[found[:, cluster], number].sum(axis=0)
        nearest.append(distances.min(axis=1))
    return max(1.5 * float(np.quantile(np.concatenate(nearest), 0.995)), MISMATCH - 1.0)
