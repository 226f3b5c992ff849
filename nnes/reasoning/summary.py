"""Summarise the cases as a background, from which none of them can be recovered."""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from nnes.encoding.columns import BLANK, Attribute
from nnes.encoding.inputs import Encoding
from nnes.network import Array
from nnes.reasoning.background import Background
from nnes.reasoning.bins import MOST_BINS, Bins, midway
from nnes.reasoning.groups import MISMATCH, Groups, sum_over_facts

SMALLEST_GROUP = 10
SMALLEST_BIN = 5
MOST_GROUPS = 128  # unless there are more classes
MOST_COUNTS = 200_000  # groups times bins
MOST_CASES = 5000
MOST_FEATURES = 8  # for a category; further labels share them


def summarise(encoding: Encoding, facts: Array, strata: Array, rng: Generator) -> Background:
    """Summarise the cases' facts (attributes, cases). `strata` (cases,) numbers their classes, or bands of a value."""
    attributes = encoding.attributes
    if len(strata) < SMALLEST_GROUP:  # any summary would give so few away
        facts = _spread_evenly(attributes)
        strata = np.zeros(facts.shape[1], int)
    sample = rng.choice(len(strata), min(len(strata), MOST_CASES), replace=False)
    facts, strata = facts[:, sample], strata[sample]
    bins = _choose_bins(attributes, facts, encoding.used if encoding.size else ~encoding.used)
    found = bins.find(facts)
    members = _group(_features(bins, found), strata, MOST_COUNTS // len(bins))
    counts = np.stack([np.bincount(found[:, group].ravel(), minlength=len(bins)) for group in members])
    arrays = {
        "sizes": bins.sizes,
        "steps": np.array([_step(row[:200]) for row in facts]),
        "centres": bins.centres,
        "spreads": bins.spreads,
        "counts": counts.astype(np.int32),
        "reach": np.array([_reach(Groups(bins, counts), found, members)]),
    }
    return Background(attributes, arrays)


def _spread_evenly(attributes: Sequence[Attribute], count: int = 2 * SMALLEST_GROUP - 1) -> Array:
    lows, highs = np.array([(each.low, each.high) for each in attributes], float).T
    labels = np.array([len(each.labels) for each in attributes])[:, None]
    return np.where(labels, np.arange(count) % labels.clip(1), np.linspace(lows, highs, count, axis=1))


def _choose_bins(attributes: tuple[Attribute, ...], facts: Array, used: Array) -> Bins:
    moments = [
        _bins_of(attribute, row) if wanted else np.empty((2, 0))
        for attribute, row, wanted in zip(attributes, facts, used, strict=True)
    ]
    return Bins(attributes, np.array([each.shape[1] for each in moments]), *np.hstack(moments))


def _bins_of(attribute: Attribute, facts: Array) -> Array:
    """(2, bins): their centres and spreads."""
    if attribute.labels:
        return np.outer([1.0, 0.0], range(len(attribute.labels)))
    numbers = np.sort(facts[facts != BLANK])
    if len(numbers) < SMALLEST_BIN:
        numbers = np.linspace(attribute.low, attribute.high, SMALLEST_BIN)
    count = min(MOST_BINS, len(numbers) // SMALLEST_BIN)
    centres, _ = _moments(numbers, np.arange(count) * len(numbers) // count)
    starts = [0]  # cut again between the centres, which keeps equal numbers together
    for start in numbers.searchsorted(midway(np.unique(centres))).tolist():
        if starts[-1] + SMALLEST_BIN <= start <= len(numbers) - SMALLEST_BIN:
            starts.append(start)
    return np.hstack([_moments(numbers, np.array(starts)), np.zeros((2, int(attribute.blank)))])


def _moments(numbers: Array, starts: Array) -> Array:
    """(2, runs): the mean and standard deviation of each run of sorted numbers."""
    sizes = np.diff(starts, append=len(numbers))
    rises = numbers - numbers[starts].repeat(sizes)
    mean, square = np.add.reduceat([rises, rises * rises], starts, axis=1) / sizes
    return np.array([numbers[starts] + mean, np.sqrt(np.maximum(square - mean * mean, 0))])


def _step(numbers: Array) -> float:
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


def _group(features: Array, strata: Array, room: int) -> list[Array]:
    """The cases of each group. Start from the strata, and halve the largest group for as long as one can be."""
    heap = [(-len(group), group[0], group) for group in _pooled(strata, max(1, room))]
    heapq.heapify(heap)
    while len(heap) < min(MOST_GROUPS, room) and len(heap[0][2]) >= 2 * SMALLEST_GROUP:
        group = heapq.heappop(heap)[2]
        for half in _halves(features[group]):
            heapq.heappush(heap, (-len(half), group[half[0]], group[half]))
    return [group for _, _, group in heap]


def _pooled(strata: Array, room: int) -> list[Array]:
    """The cases of each stratum, with small strata pooled until they are large enough and few enough."""
    least = SMALLEST_GROUP if len(np.unique(strata)) <= room else len(strata) // room
    pools = [np.empty(0, int)]
    for cases in sorted((np.flatnonzero(strata == each) for each in np.unique(strata)), key=len):
        if len(pools[-1]) >= max(least, SMALLEST_GROUP):
            pools.append(np.empty(0, int))
        pools[-1] = np.append(pools[-1], cases)
    if len(pools[-1]) < SMALLEST_GROUP:
        pools[-2:] = [np.concatenate(pools[-2:])]
    return pools


def _halves(features: Array) -> tuple[Array, Array]:
    """Cut the cases across their first principal component, as near its mean as leaves both sides large enough."""
    features = features - features.mean(axis=0)
    heights = features @ features[np.vecdot(features, features).argmax()]
    for _ in range(3):  # power iteration
        heights = features @ ((heights / (abs(heights).max() or 1)) @ features)
    order = heights.argsort()
    cut = min(max(int((heights < 0).sum()), SMALLEST_GROUP), len(order) - SMALLEST_GROUP)
    return order[:cut], order[cut:]


def _reach(groups: Groups, found: Array, members: Sequence[Array]) -> float:
    """The distance to the nearest group that hardly any new case exceeds, judged by leaving each case out."""
    without_self, nearest = groups.gaps_given(own_cases=2), []
    for number, group in enumerate(members):
        distances = sum_over_facts(groups.gaps, found[:, group])
        distances[:, number] = without_self[found[:, group], number].sum(axis=0)
        nearest.append(distances.min(axis=1))
    return max(1.5 * float(np.quantile(np.concatenate(nearest), 0.995)), MISMATCH - 1.0)
