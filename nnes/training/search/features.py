"""The default learner's inputs: each number standardised and cut into bins, and each category one-hot."""

import numpy as np

from nnes.arrays import Array
from nnes.model.inputs import UNBOUNDED, Encoding, Ramp, one_hot
from nnes.model.network import Network
from nnes.model.rounding import rounded_quantiles
from nnes.training.dataset import Dataset
from nnes.training.examples import Examples, cases_on_scale, numbers_of, standard_ramp
from nnes.training.search.editing import with_inputs

OUTLIER = 4.0  # standard deviations at which a number is clipped, where all the targets are classes
RARE = 5  # a class with fewer cases is oversampled
OVERSAMPLED_ROWS = (4, 16)  # that a rare class gets in an epoch: the least on a short table, the most on a long one
MOST_EXTRA = 0.05  # oversampling adds at most this share of the cases, so that rare classes do not outweigh common ones
NARROWEST_BIN = 1e-30  # so that 1 / width fits a float32


class Features:
    """Two encodings of one dataset: `full` has the bins; `plain` has none, and trains several times faster."""

    def __init__(self, dataset: Dataset, bins: int) -> None:
        samples = [(index, numbers_of(each, dataset.facts[index])) for index, each in enumerate(dataset.attributes)]
        scaled = [_clipped(dataset, index, numbers) for index, numbers in samples if len(numbers)]
        binned = [
            ramp
            for index, each in enumerate(dataset.attributes)
            if each.is_number
            for ramp in _bins(dataset, index, bins)
        ]
        encoding = Encoding(dataset.attributes, (*scaled, *binned), one_hot(dataset.attributes))
        self.is_bin = np.zeros(encoding.size, bool)
        self.is_bin[len(scaled) : len(encoding.ramps)] = True
        self.full = Examples(dataset, encoding)
        self.plain = Examples(dataset, encoding.keeping(~self.is_bin)) if binned else self.full
        self.oversampled = _oversampled(dataset)

    @property
    def has_bins(self) -> bool:
        return self.plain is not self.full

    def examples(self, binned: bool) -> Examples:
        return self.full if binned else self.plain

    def with_bins(self, network: Network) -> Network:
        """The same network, on the full inputs: it ignores any bins that it did not have."""
        return network if network.shape.inputs == len(self.is_bin) else with_inputs(network, ~self.is_bin)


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
    if count < 2 or len(np.unique(numbers)) < 3:
        return []
    cuts = np.array(rounded_quantiles(numbers, dataset.individuals[cases], count))
    edges = np.unique([attribute.low, *cuts[(numbers.min() < cuts) & (cuts < numbers.max())], attribute.high])
    if len(edges) < 3:
        return []
    pairs = zip(edges.tolist(), np.diff(edges).tolist(), strict=False)
    return [Ramp(index, start, 1 / width, 0.0, 1.0) for start, width in pairs if width > NARROWEST_BIN]
