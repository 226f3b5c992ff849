"""Monotone effects: more of an attribute never lowers, or never raises, a value or a class's chance.

Such an attribute reaches the outputs only by direct weights, which are held to one sign. All its inputs rise with it,
so the promise holds for any case. The price is that its effect cannot depend on the other attributes.
"""

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import blank_of
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network
from nnes.model.outputs import spans
from nnes.training.dataset import Dataset


def steps_between_labels(dataset: Dataset) -> list[Ramp]:
    """For a monotone category, inputs that step from 0 to 1 at each later label. They stand in for its flags."""
    indices = sorted({effect.attribute for effect in dataset.monotone})
    return [
        Ramp(at, float(code), 1.0, 0.0, 1.0) for at in indices for code in range(len(dataset.attributes[at].labels) - 1)
    ]


class MonotoneWeights:
    """Keeps a network's weights within the dataset's monotone effects. It needs a shortcut, or no hidden layer."""

    def __init__(self, network: Network, dataset: Dataset, encoding: Encoding) -> None:
        self.network, count = network, len(encoding.ramps)
        is_blank = [False] * count + [
            flag.code == blank_of(dataset.attributes[flag.attribute]) for flag in encoding.flags
        ]
        own = np.isin(encoding.sources, [effect.attribute for effect in dataset.monotone]) & ~np.array(is_blank, bool)
        self.inputs = np.flatnonzero(own)
        self.flags = self.inputs[self.inputs >= count]
        self.others = np.setdiff1d(np.arange(encoding.size), self.inputs)
        outputs = list(spans(dataset.targets))
        self.effects = [
            (effect, outputs[effect.target], np.flatnonzero(encoding.sources[:count] == effect.attribute))
            for effect in dataset.monotone
        ]

    def project(self) -> None:
        """Move the weights, in place, to nearby ones that keep the promise."""
        if not self.effects:
            return
        first, direct = self.network.layers[0], self.network.layers[-1]
        if self.network.shape.hidden:
            first[..., self.inputs] = 0
            direct[..., self.others] = 0
        direct[..., self.flags] = 0
        for effect, span, ramps in self.effects:
            direct[:, span, ramps] = effect.sign * _rising(effect.sign * direct[:, span, ramps], effect.label)


def _rising(weights: Array, label: int | None) -> Array:
    """Weights (members, outputs, inputs) of one target. A class's chance rises if no other's weight is larger."""
    if label is None:
        return np.maximum(weights, 0)
    midway = (weights[:, label] + weights.max(axis=1)) / 2
    weights = np.minimum(weights, midway[:, None])
    weights[:, label] = midway
    return weights
