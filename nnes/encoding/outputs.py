"""A network's outputs to labels and values, and back.

Beliefs (outputs, cases) lie between the two: a probability for each label of a class, and the scaled output for a
value. They can be averaged over unknown facts, which labels cannot.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import NormalDist

import numpy as np

from nnes.encoding.columns import Target
from nnes.network import Array, softmax

COVERAGE = 0.9  # of a value's interval
SIGMAS = NormalDist().inv_cdf((1 + COVERAGE) / 2)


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
        start += target.width
    return outputs


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One target's beliefs about some cases, interpreted."""

    target: Target
    beliefs: Array  # (target.width, cases)
    variance: Array | None = None  # of those beliefs, across the ways that unknown facts might turn out

    @cached_property
    def codes(self) -> Array:
        """The index of each case's class: the likeliest, or the dearest to miss where stakes differ."""
        stakes = self.target.stakes
        return (self.beliefs * np.array(stakes)[:, None] if stakes else self.beliefs).argmax(axis=0)

    @cached_property
    def values(self) -> Array:
        if self.target.is_number:
            return self.target.centre + self.target.scale * self.beliefs[0].astype(float)
        return np.array(self.target.labels, object).take(self.codes)

    @cached_property
    def confidences(self) -> Array | None:
        if self.target.is_number:
            return None
        if self.target.stakes:
            return np.take_along_axis(self.beliefs, self.codes[None], axis=0)[0]
        return self.beliefs.max(axis=0)

    @property
    def probabilities(self) -> Array | None:
        """(cases, classes)."""
        return None if self.target.is_number else self.beliefs.T

    @cached_property
    def intervals(self) -> Array | None:
        """(cases, 2): low and high. Unknown facts widen the network's own margin."""
        if not self.target.is_number:
            return None
        doubt = 0.0 if self.variance is None else SIGMAS * self.target.scale * np.sqrt(self.variance[0].astype(float))
        margin = np.hypot(self.target.margin, doubt)
        return np.stack([self.values - margin, self.values + margin], axis=1)


def interpret(targets: Sequence[Target], beliefs: Array, variance: Array | None = None) -> list[Verdicts]:
    return [
        Verdicts(target, beliefs[span], None if variance is None else variance[span])
        for target, span in zip(targets, spans(targets), strict=True)
    ]
