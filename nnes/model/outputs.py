"""A network's outputs to labels and values, and back.

Beliefs (outputs, cases) lie between the two: a probability for each label of a class, and the scaled output for a
value. They can be averaged over unknown facts, which labels cannot.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import NormalDist
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.network import softmax
from nnes.model.targets import Target

COVERAGE = 0.9  # of a value's interval
SIGMAS = NormalDist().inv_cdf((1 + COVERAGE) / 2)  # half its width, in standard deviations


def spans(targets: Sequence[Target]) -> list[slice]:
    """Each target's rows among the outputs."""
    ends = accumulate(target.width for target in targets)
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]


def desired_outputs(targets: Sequence[Target], truth: Array) -> Array:
    """Label indices and values (targets, cases) to the float32 outputs (outputs, cases) that would be right."""
    parts = [
        (row[None] - target.centre) / target.scale if target.is_number else row == np.arange(target.width)[:, None]
        for target, row in zip(targets, truth, strict=True)
    ]
    return np.concatenate(parts, dtype=np.float32)


def to_beliefs(targets: Sequence[Target], outputs: Array) -> Array:
    """Outputs (..., outputs, cases) to beliefs, in place."""
    start = 0
    for target in targets:
        if target.labels:
            scores = outputs[..., start : start + len(target.labels), :]
            scores *= target.sharpness
            softmax(scores)
        else:  # bounded here, so that averages and reasons are about the values that are answered
            target.bounded_outputs(outputs[..., start, :])
        start += target.width
    return outputs


def first_largest(scores: Array) -> Array:
    """argmax over the rows of (rows, cases), about ten times as fast as NumPy's own on many cases."""
    if scores.shape[1] < 500:
        return scores.argmax(axis=0)
    ranks = np.arange(len(scores), dtype=np.int16)[::-1, None]
    return (len(scores) - 1 - ((scores == scores.max(axis=0)) * ranks).max(axis=0)).astype(np.intp)


@dataclass(eq=False)
class Verdicts:
    """One target's beliefs about some cases, read as classes with confidences, or as values with intervals."""

    target: Target
    beliefs: Array  # (target.width, cases)
    variance: Array | None = None  # of those beliefs, from the facts that are unknown or blank

    @property
    def is_answered(self) -> bool:
        """Whether the first case has an answer."""
        return True

    @cached_property
    def answered(self) -> Array:
        """(cases,): whether there is an answer. Only rules can leave a case without one."""
        return np.ones(self.beliefs.shape[1], bool)

    @cached_property
    def certain(self) -> Array:
        """(cases,): whether certain rules leave just this answer."""
        return np.zeros(self.beliefs.shape[1], bool)

    @cached_property
    def codes(self) -> Array:
        """The index of each case's class: the one with the highest probability times class weight."""
        class_weights = self.target.class_weights
        return first_largest(self.beliefs * np.array(class_weights)[:, None] if class_weights else self.beliefs)

    @cached_property
    def values(self) -> Array:
        if self.target.is_number:
            return self.target.bounded(self.target.centre + self.target.scale * self.beliefs[0].astype(float))
        return self.target.label_array.take(self.codes)

    @property
    def guesses(self) -> Array:
        """A value target's values, as they are scored: a case with no answer counts as guessing the mean."""
        return np.where(self.answered, self.values, self.target.centre)

    @cached_property
    def confidences(self) -> Array | None:
        if self.target.is_number:
            return None
        if self.target.class_weights:
            return np.take_along_axis(self.beliefs, self.codes[None], axis=0)[0]
        return np.maximum.reduce(self.beliefs)

    @property
    def probabilities(self) -> Array | None:
        """(cases, classes)."""
        return None if self.target.is_number else self.beliefs.T

    @cached_property
    def intervals(self) -> Array | None:
        """(cases, 2): low and high. Unknown and blank facts widen the network's own interval."""
        if not self.target.is_number:
            return None
        below, above = self.target.reach(self.values)
        if self.variance is not None:
            spread = SIGMAS * self.target.scale * np.sqrt(self.variance[0].astype(float))
            below, above = np.hypot(below, spread), np.hypot(above, spread)
        ends = np.empty((len(self.values), 2))
        ends[:, 0], ends[:, 1] = self.values - below, self.values + above
        return self.target.bounded(ends)


def interpret(targets: Sequence[Target], beliefs: Array, variance: Array | None = None) -> list[Verdicts]:
    if len(targets) == 1:
        return [Verdicts(targets[0], beliefs, variance)]
    return [
        Verdicts(target, beliefs[span], None if variance is None else variance[span])
        for target, span in zip(targets, spans(targets), strict=True)
    ]


def by_target(verdicts: Sequence[Verdicts], read: Callable[[Verdicts], Any]) -> Any:
    """What `read` gives; keyed by target where there are several."""
    return read(verdicts[0]) if len(verdicts) == 1 else {each.target.name: read(each) for each in verdicts}
