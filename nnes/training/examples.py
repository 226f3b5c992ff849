"""A dataset as standardised inputs and outputs, ready to train on."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from nnes.arrays import Array, spaced
from nnes.model.columns import BLANK, Attribute
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network
from nnes.model.outputs import desired_outputs, spans
from nnes.model.rounding import centre_and_scale
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Splits
from nnes.training.gradient import Likelihood

SAMPLE = 20_000  # enough cases to estimate a mean or a quantile
MOST_CACHED = 60_000_000  # encoded numbers to cache; a larger dataset is encoded a batch at a time
CHUNK = 1024


def cases_on_scale(attribute: Attribute, facts: Array) -> Array:
    """The indices of a sample of the cases whose fact is a number, or the rank of an ordered value."""
    if not (attribute.is_number or attribute.ordered) or (attribute.labels and attribute.blank):
        return np.empty(0, int)
    if not attribute.blank:
        return spaced(len(facts), SAMPLE)
    filled = np.flatnonzero(facts != BLANK)
    return filled[spaced(len(filled), SAMPLE)]


def numbers_of(attribute: Attribute, facts: Array) -> Array:
    return facts[cases_on_scale(attribute, facts)]


def standard_ramp(index: int, numbers: Array) -> Ramp:
    centre, scale = centre_and_scale(numbers)
    return Ramp(index, centre, 1 / scale)


def _standardised(target: Target, truth: Array) -> Target:
    if not target.is_number:
        return target
    centre, scale = centre_and_scale(truth)
    return replace(target, centre=centre, scale=scale)


class Examples:
    """Inputs are centred here, since that speeds training. `uncentred` converts a network back to plain inputs."""

    def __init__(self, dataset: Dataset, encoding: Encoding) -> None:
        self.encoding, self.facts = encoding, dataset.facts
        self.targets = tuple(map(_standardised, dataset.targets, dataset.truth))
        self.truth = dataset.truth
        self.outputs = sum(target.width for target in self.targets)
        by_target = list(zip(self.targets, spans(self.targets), strict=True))
        self.cost = Likelihood(tuple(span for target, span in by_target if target.labels))
        self.value_outputs = [span.start for target, span in by_target if target.is_number]

    @cached_property
    def means(self) -> Array:
        """(inputs + 1,). The sample is the same for any encoding, so weights can pass from one to another."""
        sample = spaced(len(self), 4 * CHUNK)
        sums = sum(self.encoding.encode(self.facts.take(chunk, axis=1)).sum(axis=1) for chunk in chunks(sample))
        return np.append(np.divide(sums, len(sample))[:-1], np.float32(0))

    @cached_property
    def _cache(self) -> tuple[Array, Array] | None:
        return self._encode_all() if len(self) * (self.encoding.size + self.outputs) <= MOST_CACHED else None

    def __len__(self) -> int:
        return self.facts.shape[1]

    def take(self, cases: Array) -> tuple[Array, Array]:
        """Inputs (inputs + 1, cases) and desired outputs (outputs, cases)."""
        if self._cache is None:
            return self._encode(cases)
        inputs, desired = self._cache
        return inputs.take(cases, axis=0).T, np.ascontiguousarray(desired.take(cases, axis=0).T)

    def held_out(self, network: Network, splits: Splits) -> Array:
        return held_out_outputs(network, splits, lambda cases: self.take(cases)[0])

    def uncentred(self, network: Network, kept: Array | None = None) -> Network:
        """Fold the input means into the thresholds. `kept` (inputs,) marks the inputs that a pruned network has."""
        means = self.means if kept is None else self.means[np.append(kept, True)]
        folded = Network(network.shape, network.weights.copy())
        for index in network.shape.readers:
            folded.layers[index][..., -1] -= folded.layers[index] @ means
        return folded

    def centred(self, facts: Array) -> Array:
        inputs = self.encoding.encode(facts)
        inputs -= self.means[:, None]
        return inputs

    def desired(self, cases: Array) -> Array:
        return desired_outputs(self.targets, self.truth.take(cases, axis=1))

    def _encode(self, cases: Array) -> tuple[Array, Array]:
        return self.centred(self.facts.take(cases, axis=1)), self.desired(cases)

    def _encode_all(self) -> tuple[Array, Array]:
        """One row for each case, so that gathering a batch copies contiguous memory."""
        inputs, desired = (np.empty((len(self), size), np.float32) for size in (self.encoding.size + 1, self.outputs))
        for chunk in chunks(np.arange(len(self))):
            inputs[chunk], desired[chunk] = (part.T for part in self._encode(chunk))
        return inputs, desired


def held_out_outputs(network: Network, splits: Splits, inputs_of: Callable[[Array], Array]) -> Array:
    """(outputs, tested cases). The network has a member for each split, which answers that split's test cases."""
    tested = splits.tested
    outputs = np.empty((network.shape.outputs, len(tested)), np.float32)
    for weights, test in zip(network.weights, splits.test[:, tested], strict=True):
        member = Network(network.shape, weights[None])
        for chunk in chunks(np.flatnonzero(test)):
            outputs[:, chunk] = member.forward(inputs_of(tested[chunk]))[0]
    return outputs


def chunks(cases: Array, size: int = CHUNK) -> list[Array]:
    return [cases[start : start + size] for start in range(0, len(cases), size)]
