"""A dataset as standardised inputs and outputs, ready to train on."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.model.columns import BLANK, Attribute, Target
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network
from nnes.model.outputs import desired_outputs, spans
from nnes.model.rounding import centre_and_scale
from nnes.training.dataset import Dataset, Splits
from nnes.training.gradient import Likelihood

SAMPLE = 20_000  # cases enough for a mean or a quantile
MOST_KEPT = 60_000_000  # encoded inputs; a larger dataset is encoded a batch at a time
CHUNK = 1024


def cases_on_scale(attribute: Attribute, facts: Array) -> Array:
    """A sample of the cases whose fact lies on a scale: a number, or the rank of an ordered value."""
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
    """Inputs are centred here, since that speeds training. `uncentred` gives a network that does without."""

    def __init__(self, dataset: Dataset, encoding: Encoding) -> None:
        self.encoding, self.facts = encoding, dataset.facts
        self.targets = tuple(map(_standardised, dataset.targets, dataset.truth))
        self.truth = dataset.truth
        self.outputs = sum(target.width for target in self.targets)
        by_target = list(zip(self.targets, spans(self.targets), strict=True))
        self.cost = Likelihood(tuple(span for target, span in by_target if target.labels))
        self.values = [span.start for target, span in by_target if target.is_number]  # their outputs
        self.means = encoding.encode(self.facts[:, spaced(len(self), MOST_KEPT // 10 // encoding.size)]).mean(axis=1)
        self.means[-1] = 0
        self._kept = self._encode_all() if len(self) * (encoding.size + self.outputs) <= MOST_KEPT else None

    def __len__(self) -> int:
        return self.facts.shape[1]

    def take(self, cases: Array) -> tuple[Array, Array]:
        """Inputs (inputs + 1, cases) and desired outputs (outputs, cases)."""
        if self._kept is None:
            return self._encode(cases)
        inputs, desired = self._kept
        return inputs.take(cases, axis=0).T, np.ascontiguousarray(desired.take(cases, axis=0).T)

    def held_out(self, network: Network, splits: Splits) -> Array:
        """(genomes, outputs, tested cases), from a network with a member for each genome and split, in that order."""
        tested = splits.tested
        outputs = np.empty((len(network.weights) // len(splits), self.outputs, len(tested)), np.float32)
        for split, test in enumerate(splits.test[:, tested]):
            members = Network(network.shape, network.weights[split :: len(splits)])
            for chunk in chunks(np.flatnonzero(test)):
                outputs[..., chunk] = members.forward(self.take(tested[chunk])[0])
        return outputs

    def uncentred(self, network: Network, kept: Array | None = None) -> Network:
        """`kept` (inputs,) marks those that the network reads, where it is not all."""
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
        """A row a case, so that a batch is a few contiguous copies."""
        inputs, desired = (np.empty((len(self), size), np.float32) for size in (self.encoding.size + 1, self.outputs))
        for chunk in chunks(np.arange(len(self))):
            inputs[chunk], desired[chunk] = (part.T for part in self._encode(chunk))
        return inputs, desired


def chunks(cases: Array, size: int = CHUNK) -> list[Array]:
    return [cases[start : start + size] for start in range(0, len(cases), size)]
