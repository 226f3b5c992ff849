"""Answers from different experts, aligned to the same classes and units so that they can be scored together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.metrics.scores import trivial_beliefs
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target


class _Pooled(Verdicts):
    """Verdicts that keep the classes or intervals which their own experts gave, each by its own calibration."""

    def __init__(self, target: Target, beliefs: Array, given: Array) -> None:
        super().__init__(target, beliefs)
        if target.is_number:
            self.intervals, self.answered = given, ~np.isnan(given[:, 0])
        else:
            self.codes, self.confidences = given, np.take_along_axis(beliefs, given[None], axis=0)[0]
            self.answered = self.confidences > 0  # a case with no answer has no belief in any class


def aligned(verdicts: Verdicts, target: Target) -> Verdicts:
    """The same answers, over the classes of `target`. A class that the expert lacks gets no probability.

    A value's beliefs become the value itself.
    """
    if verdicts.intervals is not None:
        plain = replace(target, centre=0.0, scale=1.0, margin=0.0, bands=(), floor=None, ceiling=None)
        return _Pooled(plain, verdicts.guesses[None], verdicts.intervals)
    codes = np.array([target.finder.find(label) for label in verdicts.target.labels])
    beliefs = np.zeros((target.width, verdicts.beliefs.shape[1]), np.float32)
    beliefs[codes] = verdicts.beliefs
    return _Pooled(target, beliefs, codes[verdicts.codes])


def trivial(target: Target, truth: Array, cases: int) -> Verdicts:
    """The trivial guess for `cases` new cases, from the training cases' `truth`."""
    return aligned(Verdicts(target, trivial_beliefs(target, truth).repeat(cases, axis=1)), target)


def joined(parts: Sequence[Verdicts]) -> Verdicts:
    """Aligned answers about one target, concatenated."""
    given = np.concatenate([part.codes if part.intervals is None else part.intervals for part in parts])
    return _Pooled(parts[0].target, np.hstack([part.beliefs for part in parts]), given)
