"""Monotone effects: more of an attribute never lowers, or never raises, a value or a class's chance.

Such an attribute reaches the outputs only by direct weights, which are held to one sign. Each of its inputs moves
only one way as it rises, so the promise holds for any case. Its effect depends on other attributes through conjunctions
alone, such as `bmi > 30 and smoker = yes`.
"""

from collections import defaultdict

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import Condition, blank_of
from nnes.model.conjunctions import Conjunction
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network
from nnes.model.outputs import spans
from nnes.training.dataset import Dataset, Monotone


def steps_between_labels(dataset: Dataset) -> list[Ramp]:
    """For a monotone category, inputs that step from 0 to 1 at each later label. They stand in for its flags."""
    indices = sorted({effect.attribute for effect in dataset.monotone})
    return [
        Ramp(at, float(code), 1.0, 0.0, 1.0) for at in indices for code in range(len(dataset.attributes[at].labels) - 1)
    ]


def directions(condition: Condition) -> set[int]:
    """As its attribute rises, 1 if the condition can become true, and -1 if it can become false."""
    attribute = condition.attribute
    if attribute.is_number:
        return {1 if condition.test in (">", ">=") else -1}
    codes = [code for code in range(len(attribute.labels)) if code != blank_of(attribute)]
    holds = condition.holds(np.tile(np.array(codes, float), (condition.index + 1, 1)))
    return set(np.diff(holds.astype(int)).tolist()) - {0}


def signs_required(conjunction: Conjunction, effects: tuple[Monotone, ...]) -> set[tuple[int, int | None, int]]:
    """Each target and label that the conjunction is bound on, with the sign that its weight must have there."""
    return {
        (effect.target, effect.label, effect.sign * direction)
        for effect in effects
        for condition in conjunction
        if condition.index == effect.attribute
        for direction in directions(condition)
    }


class MonotoneWeights:
    """Keeps a network's weights within the dataset's monotone effects. It needs a shortcut, or no hidden layer."""

    def __init__(self, network: Network, dataset: Dataset, encoding: Encoding) -> None:
        self.network, count = network, len(encoding.ramps)
        is_blank = [False] * count + [
            flag.code == blank_of(dataset.attributes[flag.attribute]) for flag in encoding.flags
        ]
        own = np.isin(encoding.sources, [effect.attribute for effect in dataset.monotone]) & ~np.array(is_blank, bool)
        self.flags = count + np.flatnonzero(own[count:])
        required = [signs_required(each, dataset.monotone) for each in encoding.conjunctions]
        self.inputs = np.flatnonzero(np.append(own, list(map(bool, required))))
        self.others = np.setdiff1d(np.arange(encoding.size), self.inputs)
        outputs = list(spans(dataset.targets))
        self.effects = [
            (outputs[each.target], each.label, each.sign, np.flatnonzero(encoding.sources[:count] == each.attribute))
            for each in dataset.monotone
        ]
        bound: dict[tuple[int, int | None, int], list[int]] = defaultdict(list)
        self.conflicts = []  # a conjunction whose conditions pull both ways on a target may have no weight on it
        for place, signs in enumerate(required, len(encoding.sources)):
            for target, label, sign in signs:
                bound[target, label, sign].append(place)
                if sign > 0 and (target, label, -sign) in signs:
                    self.conflicts.append((outputs[target], place))
        self.effects += [
            (outputs[target], label, sign, np.array(bound[target, label, sign]))
            for target, label, sign in sorted(bound, key=str)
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
        for span, place in self.conflicts:
            direct[:, span, place] = 0
        for span, label, sign, inputs in self.effects:
            direct[:, span, inputs] = sign * _rising(sign * direct[:, span, inputs], label)


def _rising(weights: Array, label: int | None) -> Array:
    """Weights (members, outputs, inputs) of one target. A class's chance rises if no other's weight is larger."""
    if label is None:
        return np.maximum(weights, 0)
    midway = (weights[:, label] + weights.max(axis=1)) / 2
    weights = np.minimum(weights, midway[:, None])
    weights[:, label] = midway
    return weights
