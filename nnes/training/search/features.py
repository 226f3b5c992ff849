"""The default learner's inputs: each number standardised and cut into bins, and each category one-hot."""

import numpy as np

from nnes.arrays import Array
from nnes.model.inputs import UNBOUNDED, Encoding, Ramp, one_hot
from nnes.model.network import Network
from nnes.model.rounding import rounded_quantiles
from nnes.training.dataset import Dataset, Trained
from nnes.training.examples import Examples, cases_on_scale, numbers_of, standard_ramp
from nnes.training.search.surgery import assemble, with_inputs

OUTLIER = 4.0  # standard deviations; for a class, a number further out counts as this far
SCARCE = 5  # cases; a class with fewer looks like noise
HEARD = (4, 16)  # cases that such a class counts as, from a short table to a long one
MOST_EXTRA = 0.05  # of the cases, so that many scarce classes do not outweigh the common ones
NARROWEST = 1e-30  # bin, so that its gain fits a float32


class Features:
    """Two views of one dataset: with the bins, and without them, which trains several times faster."""

    def __init__(self, dataset: Dataset, bins: int) -> None:
        samples = [(index, numbers_of(each, dataset.facts[index])) for index, each in enumerate(dataset.attributes)]
        scaled = [_bounded(dataset, index, numbers) for index, numbers in samples if len(numbers)]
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
        self.deck = _deck(dataset)

    @property
    def has_bins(self) -> bool:
        return self.plain is not self.full

    def examples(self, binned: bool) -> Examples:
        return self.full if binned else self.plain

    def with_bins(self, network: Network) -> Network:
        """The same function of the full inputs."""
        return network if network.shape.inputs == len(self.is_bin) else with_inputs(network, ~self.is_bin)


def _deck(dataset: Dataset) -> Array:
    """The cases of one epoch. Those of a scarce class come several times, or the penalties would erase it."""
    counts = dataset.class_sizes()
    heard = np.clip(len(dataset) / 64, *HEARD)
    extra = np.where(counts < SCARCE, np.maximum(heard / counts - 1, 0), 0)
    extra *= min(1, MOST_EXTRA * len(dataset) / max(extra.sum(), 1))
    return np.arange(len(dataset)).repeat(1 + extra.round().astype(int))


def _bounded(dataset: Dataset, index: int, numbers: Array) -> Ramp:
    ramp, attribute = standard_ramp(index, numbers), dataset.attributes[index]
    if not attribute.is_number:
        return ramp
    low, high = ((end - ramp.origin) * ramp.gain for end in (attribute.low, attribute.high))
    far = UNBOUNDED if any(target.is_number for target in dataset.targets) else OUTLIER
    return ramp._replace(low=max(low, -far), high=min(high, far))


def _bins(dataset: Dataset, index: int, count: int) -> list[Ramp]:
    """Ramps from each rounded quantile to the next."""
    attribute = dataset.attributes[index]
    cases = cases_on_scale(attribute, dataset.facts[index])
    numbers = dataset.facts[index, cases]
    if count < 2 or len(np.unique(numbers)) < 3:
        return []
    cuts = np.array(rounded_quantiles(numbers, dataset.individuals[cases], count))
    edges = np.unique([attribute.low, *cuts[(numbers.min() < cuts) & (cuts < numbers.max())], attribute.high])
    pairs = zip(edges.tolist(), np.diff(edges).tolist(), strict=False)
    return [Ramp(index, start, 1 / width, 0.0, 1.0) for start, width in pairs if width > NARROWEST and len(edges) > 2]


def past_the_record(
    encoding: Encoding, network: Network, line: Trained, outputs: list[int]
) -> tuple[Encoding, Network]:
    """Let the value `outputs` go on at the linear model's slope beyond each number's learned range.

    Every other input is flat there, and these new ones are zero within the range, so no learned answer changes.
    """
    slopes = line.network.layers[0][0]
    beyond = [
        (ramp._replace(origin=end, low=low, high=high), slopes[outputs, position])
        for position, ramp in enumerate(line.encoding.ramps)
        if (attribute := encoding.attributes[ramp.attribute]).is_number and encoding.used[ramp.attribute]
        for end, low, high in ((attribute.low, -UNBOUNDED, 0.0), (attribute.high, 0.0, UNBOUNDED))
    ]
    if not beyond or not outputs:
        return encoding, network
    ramps, weights = zip(*beyond, strict=True)
    network = with_inputs(network, np.arange(len(ramps) + encoding.size) >= len(ramps))
    layers = network.layers
    if network.shape.hidden and not network.shape.shortcut:
        layers = [*layers, np.zeros((1, network.shape.outputs, network.shape.inputs + 1), np.float32)]
    layers[-1][0, outputs, : len(ramps)] = np.transpose(weights)
    return Encoding(encoding.attributes, (*ramps, *encoding.ramps), encoding.flags), assemble(
        layers, len(network.shape.hidden)
    )
