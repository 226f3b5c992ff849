"""The background distribution of the facts, over which unknown ones are averaged (marginalised).

It is a mixture model in which facts are independent within a component. The known facts give each component's
posterior probability, and the unknown ones are then drawn from the components.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from nnes.arrays import Array
from nnes.model.background.bins import MOST_BINS, Bins
from nnes.model.background.mixture import QUANTILES, Mixture, sum_over_facts
from nnes.model.background.novelty import Misfit, Novelty, fact_counts
from nnes.model.columns import Attribute

FEWEST_DRAWS, MOST_DRAWS = 16, 512
BATCH_FLOATS = 200_000  # few enough to stay in the cache
# The stored arrays. Bins explains sizes, centres and spreads, and Mixture the counts. `steps` is each attribute's
# resolution, such as 0.1, and `reach` the distance beyond which a case is far from all that were learned.
DIMENSIONS = {"sizes": 1, "steps": 1, "centres": 1, "spreads": 1, "counts": 2, "reach": 1}
OPTIONAL = {"limits": 1}  # explained by Novelty


@dataclass(frozen=True, eq=False)
class Background:
    attributes: tuple[Attribute, ...]
    arrays: Mapping[str, Array]  # as stored; invalid ones raise ValueError

    def __post_init__(self) -> None:
        if fault := next(_faults(self.attributes, self.arrays), None):
            raise ValueError(f"the background {fault}")

    @classmethod
    def empty(cls, attributes: tuple[Attribute, ...]) -> "Background":
        """For an expert that has no cases. It has no bins, so nothing is ever drawn."""
        sizes = {"sizes": len(attributes), "steps": len(attributes), "centres": 0, "spreads": 0, "counts": (1, 0)}
        return cls(attributes, {name: np.zeros(size) for name, size in (sizes | {"reach": 1}).items()})

    @cached_property
    def bins(self) -> Bins:
        sizes, centres, spreads = (self.arrays[name] for name in ("sizes", "centres", "spreads"))
        return Bins(self.attributes, sizes.astype(np.intp), centres.astype(float), spreads.astype(float))

    @cached_property
    def mixture(self) -> Mixture:
        return Mixture(self.bins, self.arrays["counts"].astype(float))

    @cached_property
    def novelty(self) -> Novelty | None:
        """None for a value, for too few cases to set limits by, and for an expert of format 1."""
        return Novelty(Misfit(self.mixture), self.arrays["limits"]) if "limits" in self.arrays else None

    def average(self, believe: Callable[[Array], Array], facts: Array, most: int = MOST_DRAWS) -> tuple[Array, Array]:
        """The mean and variance (outputs, cases) of the beliefs, over the possible values of the unknown facts."""
        order, moments = [], []
        for cases, samples, weights in self._completions(facts, most):
            beliefs = believe(samples.reshape(len(facts), -1)).reshape(-1, *samples.shape[1:])
            mean = np.vecdot(beliefs, weights)
            moments.append(np.stack([mean, np.vecdot(np.square(beliefs - mean[..., None]), weights)]))
            order.append(cases)
        mean, variance = np.concatenate(moments, axis=2)[..., np.concatenate(order).argsort()]
        return mean, variance

    def draw(self, facts: Array, count: int, only: Array | None = None) -> Array:
        """(attributes, cases, count): Monte Carlo samples that fill in the unknown facts. They are deterministic.

        `only` (cases, some) selects which of its `count` samples each case gets.
        """
        only = np.arange(count)[None] if only is None else only
        if not len(self.bins):
            return np.repeat(facts[..., None], only.shape[1], axis=2)
        read, quantiles = self.bins.read, self.mixture.quantiles
        components = self.mixture.sample_components(facts, (only + 0.5) / count)
        unknown, cases = np.nonzero(np.isnan(facts[read]))
        levels = _latin_hypercube(len(read), count)[unknown[:, None], np.broadcast_to(only, components.shape)[cases]]
        samples = np.repeat(facts[..., None], only.shape[1], axis=2)
        rows = unknown[:, None] * len(self.mixture) + components[cases]
        samples[read[unknown], cases] = quantiles.take(rows * QUANTILES + levels)
        return samples

    def sample(self, count: int) -> Array:
        """Facts (attributes, count) of synthetic cases, drawn from the mixture and shuffled."""
        cases = self.draw(np.full((len(self.attributes), 1), np.nan), count)[:, 0]
        return cases[:, np.random.RandomState(1).permutation(count)]

    def unfamiliar(self, facts: Array) -> Array:
        """(cases,): whether the known facts are unlike every learned case."""
        test = self.novelty.unfamiliar if self.novelty else self._far
        found, size = np.empty(facts.shape[1], bool), 1 + BATCH_FLOATS // 10 // len(facts)
        for start in range(0, len(found), size):
            found[start : start + size] = test(facts[:, start : start + size])
        return found

    def _far(self, facts: Array) -> Array:
        return sum_over_facts(self.mixture.distances, self.bins.find(facts)).min(axis=1) > self.arrays["reach"][0]

    def _completions(self, facts: Array, most: int) -> Iterator[tuple[Array, Array, Array]]:
        """Batches of case indices, each with its completed facts (attributes, cases, samples) and the samples' weights.

        A single unknown fact is enumerated over its bins. Otherwise, the more facts are unknown, the more are drawn.
        """
        read = self.bins.read
        unknown = np.isnan(facts[read])
        missing, first = unknown.sum(axis=0), read[unknown.argmax(axis=0)]
        single = (missing == 1) & self._enumerable[first]
        draws = np.minimum(FEWEST_DRAWS << np.clip(10 * missing // len(read) - 1, 0, 9), most)
        for index in np.unique(first[single]):
            for cases in _batches(single & (first == index), int(self.bins.sizes[index]) * len(facts)):
                yield cases, *self._each_bin(facts[:, cases], index)
        for count in np.unique(draws[~single]):
            for cases in _batches(~single & (draws == count), count * len(facts)):
                yield cases, self.draw(facts[:, cases], count), np.full(count, 1 / count)

    def _each_bin(self, facts: Array, index: int) -> tuple[Array, Array]:
        own = self.bins.of(index)
        samples = np.repeat(facts[..., None], self.bins.sizes[index], axis=2)
        samples[index] = self.bins.facts[own]
        weights = self.mixture.posterior(facts) @ self.mixture.likelihoods[:, own]
        return samples, weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _enumerable(self) -> Array:
        """(attributes,): whether its bins are few enough to enumerate, and narrow enough to stand for their facts."""
        bins = self.bins
        exact = np.array([not bins.spreads[bins.of(index)].any() for index in range(len(bins.sizes))])
        return (bins.sizes <= FEWEST_DRAWS) & (exact | (bins.sizes > MOST_BINS // 2))


@lru_cache(maxsize=32)
def _latin_hypercube(attributes: int, count: int) -> Array:
    """(attributes, count) quantile indices. NumPy never changes RandomState's stream, so answers stay the same."""
    ranks = np.random.RandomState(0).rand(attributes, count).argsort(axis=1)
    return (2 * ranks + 1) * QUANTILES // (2 * count)


def _batches(chosen: Array, numbers_each: int) -> list[Array]:
    cases = np.flatnonzero(chosen)
    return np.array_split(cases, min(len(cases), 1 + len(cases) * numbers_each // BATCH_FLOATS))


def _faults(attributes: tuple[Attribute, ...], arrays: Mapping[str, Array]) -> Iterator[str]:
    """What is wrong with the arrays. Each check relies on those before it."""
    if {name: array.ndim for name, array in arrays.items()} not in (DIMENSIONS, DIMENSIONS | OPTIONAL):
        yield f"needs these arrays: {', '.join(DIMENSIONS)}; and may have {', '.join(OPTIONAL)}"
    if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values()):
        yield "holds something that is not a finite number"
    sizes, steps, centres, spreads, counts, reach = (arrays[name] for name in DIMENSIONS)
    if not len(sizes) == len(steps) == len(attributes) or not all(map(_fits, attributes, sizes.tolist())):
        yield "does not fit the attributes"
    if not sizes.sum() == len(centres) == len(spreads) == counts.shape[1] or not len(counts) or len(reach) != 1:
        yield "has arrays of the wrong size"
    if "limits" in arrays and len(arrays["limits"]) != len(fact_counts(int(np.count_nonzero(sizes)))):
        yield "has the wrong number of limits"
    if sizes.any() and (min(steps.min(), spreads.min(), counts.min()) < 0 or not counts.any(axis=1).all()):
        yield "has a negative figure or an empty component"


def _fits(attribute: Attribute, size: float) -> bool:
    sizes = [len(attribute.labels)] if attribute.labels else range(1 + attribute.blank, 1 + attribute.blank + MOST_BINS)
    return size == 0 or size in sizes
