"""The default learner's inputs: each number standardised and cut into bins, and each category one-hot."""

import numpy as np

from nnes.encoding.inputs import UNBOUNDED, Encoding, Ramp, one_hot
from nnes.encoding.rounding import rounded_quantiles
from nnes.network import Array, Network
from nnes.training.examples import Examples, cases_on_scale, numbers_of, standard_ramp
from nnes.training.lesson import Lesson, Trained
from nnes.training.search.surgery import assemble, with_inputs

OUTLIER = 4.0  # standard deviations; for a class, a number further out counts as this far
SCARCE = 5  # cases; a class with fewer looks like noise
HEARD = (4, 16)  # cases that such a class counts as, from a short table to a long one
MOST_EXTRA = 0.05  # of the cases, so that many scarce classes do not outweigh the common ones
NARROWEST = 1e-30  # bin, so that its gain fits a float32


class Features:
    """Two views of one lesson: with the bins, and without them, which trains several times faster."""

    def __init__(self, lesson: Lesson, bins: int) -> None:
        samples = [(index, numbers_of(each, lesson.facts[index])) for index, each in enumerate(lesson.attributes)]
        scaled = [_bounded(lesson, index, numbers) for index, numbers in samples if len(numbers)]
        binned = [
            ramp
            for index, each in enumerate(lesson.attributes)
            if each.is_number
            for ramp in _bins(lesson, index, bins)
        ]
        encoding = Encoding(lesson.attributes, (*scaled, *binned), one_hot(lesson.attributes))
        self.is_bin = np.zeros(encoding.size, bool)
        self.is_bin[len(scaled) : len(encoding.ramps)] = True
        self.full = Examples(lesson, encoding)
        self.plain = Examples(lesson, encoding.keeping(~self.is_bin)) if binned else self.full
        self.deck = _deck(lesson)

    @property
    def has_bins(self) -> bool:
        return self.plain is not self.full

    def examples(self, binned: bool) -> Examples:
        return self.full if binned else self.plain

    def with_bins(self, network: Network) -> Network:
        """The same function of the full inputs."""
        return network if network.shape.inputs == len(self.is_bin) else with_inputs(network, ~self.is_bin)


def _deck(lesson: Lesson) -> Array:
    """The cases of one epoch. Those of a scarce class come several times, or the penalties would erase it."""
    counts = lesson.class_sizes()
    heard = np.clip(len(lesson) / 64, *HEARD)
    extra = np.where(counts < SCARCE, np.maximum(heard / counts - 1, 0), 0)
    extra *= min(1, MOST_EXTRA * len(lesson) / max(extra.sum(), 1))
    return np.arange(len(lesson)).repeat(1 + extra.round().astype(int))


def _bounded(lesson: Lesson, index: int, numbers: Array) -> Ramp:
    ramp, attribute = standard_ramp(index, numbers), lesson.attributes[index]
    if not attribute.is_number:
        return ramp
    low, high = ((end - ramp.origin) * ramp.gain for end in (attribute.low, attribute.high))
    far = UNBOUNDED if any(target.is_number for target in lesson.targets) else OUTLIER
    return ramp._replace(low=max(low, -far), high=min(high, far))


def _bins(lesson: Lesson, index: int, count: int) -> list[Ramp]:
    """Ramps from each rounded quantile to the next."""
    attribute = lesson.attributes[index]
    cases = cases_on_scale(attribute, lesson.facts[index])
    numbers = lesson.facts[index, cases]
    if count < 2 or len(np.unique(numbers)) < 3:
        return []
    cuts = np.array(rounded_quantiles(numbers, lesson.individuals[cases], count))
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
