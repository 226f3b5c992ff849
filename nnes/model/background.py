"""What cases are like in general: the ground on which unknown facts are averaged over.

The cases are summarised as groups of similar ones, with a count of each group's facts by bin. Taking facts to be
independent within a group, the known ones say how likely each group is, and the groups say how the rest may turn out.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.bins import MOST_BINS, Bins
from nnes.model.columns import Attribute
from nnes.model.groups import FINENESS, Groups, sum_over_facts

FEWEST_DRAWS, MOST_DRAWS = 16, 512
ROOM = 200_000  # numbers at a time, so that they stay in the cache
DIMENSIONS = {"sizes": 1, "steps": 1, "centres": 1, "spreads": 1, "counts": 2, "reach": 1}


@dataclass(frozen=True, eq=False)
class Background:
    attributes: tuple[Attribute, ...]
    arrays: Mapping[str, Array]  # all that is stored; building one checks them, and raises ValueError

    def __post_init__(self) -> None:
        if fault := next(_faults(self.attributes, self.arrays), None):
            raise ValueError(f"the background {fault}")

    @cached_property
    def bins(self) -> Bins:
        sizes, centres, spreads = (self.arrays[name] for name in ("sizes", "centres", "spreads"))
        return Bins(self.attributes, sizes.astype(np.intp), centres.astype(float), spreads.astype(float))

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.bins, self.arrays["counts"].astype(float))

    def average(self, believe: Callable[[Array], Array], facts: Array, most: int = MOST_DRAWS) -> tuple[Array, Array]:
        """The mean and variance (outputs, cases) of the beliefs, over the ways that unknown facts may turn out."""
        order, moments = [], []
        for cases, ways, weights in self._ways(facts, most):
            beliefs = believe(ways.reshape(len(facts), -1)).reshape(-1, *ways.shape[1:])
            mean = np.vecdot(beliefs, weights)
            moments.append(np.stack([mean, np.vecdot(np.square(beliefs - mean[..., None]), weights)]))
            order.append(cases)
        mean, variance = np.concatenate(moments, axis=2)[..., np.concatenate(order).argsort()]
        return mean, variance

    def draw(self, facts: Array, count: int, turns: Array | None = None) -> Array:
        """(attributes, cases, count): each case completed in `count` likely ways, which are the same every time.

        With `turns` (cases, some), each case gets only those of its ways.
        """
        turns = np.arange(count)[None] if turns is None else turns
        read, quantiles = self.bins.read, self.groups.quantiles
        groups = self.groups.pick(facts, (turns + 0.5) / count)
        places, cases = np.nonzero(np.isnan(facts[read]))
        levels = self._levels(count)[places[:, None], np.broadcast_to(turns, groups.shape)[cases]]
        ways = np.repeat(facts[..., None], turns.shape[1], axis=2)
        rows = places[:, None] * len(self.groups) + groups[cases]
        ways[read[places], cases] = quantiles.take(rows * FINENESS + levels)
        return ways

    def imagine(self, count: int) -> Array:
        """Facts (attributes, count) of cases like those learned, in no order."""
        cases = self.draw(np.full((len(self.attributes), 1), np.nan), count)[:, 0]
        return cases[:, np.random.RandomState(1).permutation(count)]

    def far(self, facts: Array) -> Array:
        """(cases,): whether the known facts are far from every learned case."""
        far, size = np.empty(facts.shape[1], bool), 1 + ROOM // 10 // len(facts)
        for start in range(0, len(far), size):
            distances = sum_over_facts(self.groups.gaps, self.bins.find(facts[:, start : start + size]))
            far[start : start + size] = distances.min(axis=1) > self.arrays["reach"][0]
        return far

    def _ways(self, facts: Array, most: int) -> Iterator[tuple[Array, Array, Array]]:
        """Some cases at a time, with ways (attributes, cases, ways) to complete them, and the weight of each way.

        A lone unknown fact is tried in each of its bins. Otherwise, the more is unknown, the more ways are drawn.
        """
        read = self.bins.read
        unknown = np.isnan(facts[read])
        missing, first = unknown.sum(axis=0), read[unknown.argmax(axis=0)]
        lone = (missing == 1) & self._well_binned[first]
        draws = np.minimum(FEWEST_DRAWS << np.clip(10 * missing // len(read) - 1, 0, 9), most)
        for index in np.unique(first[lone]):
            for cases in _batches(lone & (first == index), int(self.bins.sizes[index]) * len(facts)):
                yield cases, *self._each_bin(facts[:, cases], index)
        for count in np.unique(draws[~lone]):
            for cases in _batches(~lone & (draws == count), count * len(facts)):
                yield cases, self.draw(facts[:, cases], count), np.full(count, 1 / count)

    def _each_bin(self, facts: Array, index: int) -> tuple[Array, Array]:
        own = self.bins.of(index)
        ways = np.repeat(facts[..., None], self.bins.sizes[index], axis=2)
        ways[index] = self.bins.facts[own]
        weights = self.groups.odds(facts) @ self.groups.shares[:, own]
        return ways, weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _well_binned(self) -> Array:
        """(attributes,): whether its bins are few enough to try each, and fine enough for their middles to serve."""
        bins = self.bins
        exact = np.array([not bins.spreads[bins.of(index)].any() for index in range(len(bins.sizes))])
        return (bins.sizes <= FEWEST_DRAWS) & (exact | (bins.sizes > MOST_BINS // 2))

    def _levels(self, count: int) -> Array:
        """(read, count): a Latin hypercube of quantiles. RandomState, because its stream never changes."""
        if count not in self._hypercubes:
            ranks = np.random.RandomState(0).rand(len(self.bins.read), count).argsort(axis=1)
            self._hypercubes[count] = (2 * ranks + 1) * FINENESS // (2 * count)
        return self._hypercubes[count]

    @cached_property
    def _hypercubes(self) -> dict[int, Array]:
        return {}


def _batches(chosen: Array, numbers_each: int) -> list[Array]:
    cases = np.flatnonzero(chosen)
    return np.array_split(cases, min(len(cases), 1 + len(cases) * numbers_each // ROOM))


def _faults(attributes: tuple[Attribute, ...], arrays: Mapping[str, Array]) -> Iterator[str]:
    """What is wrong with the arrays. Each check relies on those before it."""
    if {name: array.ndim for name, array in arrays.items()} != DIMENSIONS:
        yield f"needs exactly these arrays: {', '.join(DIMENSIONS)}"
    if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values()):
        yield "holds something that is not a finite number"
    sizes, steps, centres, spreads, counts, reach = (arrays[name] for name in DIMENSIONS)
    if not len(sizes) == len(steps) == len(attributes) or not all(map(_fits, attributes, sizes.tolist())):
        yield "does not fit the attributes"
    if not 0 < sizes.sum() == len(centres) == len(spreads) == counts.shape[1] or not len(counts) or len(reach) != 1:
        yield "has arrays of the wrong size"
    if min(steps.min(), spreads.min(), counts.min()) < 0 or not counts.any(axis=1).all():
        yield "has a negative figure or an empty group"


def _fits(attribute: Attribute, size: float) -> bool:
    sizes = [len(attribute.labels)] if attribute.labels else range(1 + attribute.blank, 1 + attribute.blank + MOST_BINS)
    return size == 0 or size in sizes
