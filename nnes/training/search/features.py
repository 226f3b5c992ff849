"""The default learner's inputs: each number standardised and cut into bins, each category one-hot, and conjunctions.

Whatever was chosen with the targets' help, attributes or conjunctions, was chosen for each split from its training
cases alone. A split's network may read only its own choice, so its held-out answers stay honest.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.conjunctions import Conjunction
from nnes.model.inputs import UNBOUNDED, Encoding, Ramp, one_hot
from nnes.model.rounding import rounded_quantiles
from nnes.training.dataset import Dataset, Splits
from nnes.training.examples import Examples, cases_on_scale, numbers_of, standard_ramp
from nnes.training.monotone import steps_between_labels
from nnes.training.search.ranking import attribute_ranks

OUTLIER = 4.0  # standard deviations at which a number is clipped, where all the targets are classes
RARE = 5  # a class with fewer cases is oversampled
OVERSAMPLED_ROWS = (4, 16)  # that a rare class gets in an epoch: the least on a short table, the most on a long one
MOST_EXTRA = 0.05  # oversampling adds at most this share of the cases, so that rare classes do not outweigh common ones
NARROWEST_BIN = 1e-30  # so that 1 / width fits a float32


class Inputs(NamedTuple):
    """Which inputs a genome reads, besides the plain numbers and flags. With fewer, it trains faster."""

    bins: bool = False
    conjunctions: bool = False
    attributes: int = 0  # on a wide table, it reads only this many, the most telling; 0 is all


@dataclass(frozen=True, eq=False)
class Features:
    dataset: Dataset
    splits: Splits
    encoding: Encoding  # every input that any genome may read
    is_bin: Array  # (inputs,)
    found: Array  # bool (splits, conjunctions): which split evolved which
    ranks: Array | None = None  # (splits, attributes), on a wide table: 0 for each split's most telling attribute
    _examples: dict[bytes, Examples] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the encoded cases, which are quicker to make again than to send."""
        return Features, (self.dataset, self.splits, self.encoding, self.is_bin, self.found, self.ranks)

    @property
    def offered(self) -> Inputs:
        """The kinds of input that there are; and the number of attributes, if a genome may choose among them."""
        return Inputs(bool(self.is_bin.any()), bool(self.found.any()), 0 if self.ranks is None else self.ranks.shape[1])

    @cached_property
    def plain(self) -> Examples:
        return self.examples(self.columns(Inputs()))

    @cached_property
    def oversampled(self) -> Array:
        return _oversampled(self.dataset)

    def allowed(self, inputs: Inputs) -> Array:
        """(splits, inputs): which of the encoding's inputs each split's network may read."""
        ramps_and_flags = np.tile(inputs.bins | ~self.is_bin[: len(self.encoding.sources)], (len(self.splits), 1))
        if inputs.attributes and self.ranks is not None:
            ramps_and_flags &= self.ranks[:, self.encoding.sources] < inputs.attributes
        return np.hstack([ramps_and_flags, self.found & inputs.conjunctions])

    def columns(self, inputs: Inputs) -> Array:
        """(inputs,): those that any split's network may read."""
        return np.any(self.allowed(inputs), axis=0)

    def examples(self, columns: Array) -> Examples:
        if (key := columns.tobytes()) not in self._examples:
            self._examples[key] = Examples(self.dataset, self.encoding.keeping(columns))
        return self._examples[key]

    def with_conjunctions(self, by_split: Sequence[Collection[Conjunction]]) -> "Features":
        """They come last, so a network that was trained without them keeps its meaning."""
        conjunctions = tuple(dict.fromkeys(each for own in reversed(by_split) for each in own))
        return replace(
            self,
            encoding=replace(self.encoding, conjunctions=conjunctions),
            is_bin=np.append(self.is_bin, np.zeros(len(conjunctions), bool)),
            found=np.array([[each in own for each in conjunctions] for own in by_split], bool),
        )


def make_features(dataset: Dataset, splits: Splits, bins: int, wide: bool) -> Features:
    samples = [(index, numbers_of(each, dataset.facts[index])) for index, each in enumerate(dataset.attributes)]
    scaled = [_clipped(dataset, index, numbers) for index, numbers in samples if len(numbers)]
    scaled += steps_between_labels(dataset)
    numbers = [index for index, each in enumerate(dataset.attributes) if each.is_number and bins >= 2]
    binned = [ramp for index in numbers for ramp in _bins(dataset, index, bins)]
    encoding = Encoding(dataset.attributes, (*scaled, *binned), one_hot(dataset.attributes))
    is_bin = np.zeros(encoding.size, bool)
    is_bin[len(scaled) : len(encoding.ramps)] = True
    features = Features(dataset, splits, encoding, is_bin, np.zeros((len(splits), 0), bool))
    return replace(features, ranks=attribute_ranks(features.plain, splits)) if wide else features


def _oversampled(dataset: Dataset) -> Array:
    """The indices of one epoch's cases. Those of a rare class repeat, or the penalties would erase that class."""
    counts = dataset.class_sizes()
    rows = np.clip(len(dataset) / 64, *OVERSAMPLED_ROWS)
    extra = np.where(counts < RARE, np.maximum(rows / counts - 1, 0), 0)
    extra *= min(1, MOST_EXTRA * len(dataset) / max(extra.sum(), 1))
    return np.arange(len(dataset)).repeat(1 + extra.round().astype(int))


def _clipped(dataset: Dataset, index: int, numbers: Array) -> Ramp:
    """The standardised input, clipped to the learned range."""
    ramp, attribute = standard_ramp(index, numbers), dataset.attributes[index]
    if not attribute.is_number:
        return ramp
    low, high = ((end - ramp.origin) * ramp.gain for end in (attribute.low, attribute.high))
    limit = UNBOUNDED if any(target.is_number for target in dataset.targets) else OUTLIER
    return ramp._replace(low=max(low, -limit), high=min(high, limit))


def _bins(dataset: Dataset, index: int, count: int) -> list[Ramp]:
    """Ramps from each rounded quantile to the next."""
    attribute = dataset.attributes[index]
    cases = cases_on_scale(attribute, dataset.facts[index])
    numbers = dataset.facts[index, cases]
    if len(np.unique(numbers)) < 3:
        return []
    cuts = np.array(rounded_quantiles(numbers, dataset.individuals[cases], count))
    edges = np.unique([attribute.low, *cuts[(numbers.min() < cuts) & (cuts < numbers.max())], attribute.high])
    if len(edges) < 3:
        return []
    pairs = zip(edges.tolist(), np.diff(edges).tolist(), strict=False)
    return [Ramp(index, start, 1 / width, 0.0, 1.0) for start, width in pairs if width > NARROWEST_BIN]
