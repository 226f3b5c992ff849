"""Answers from different experts, aligned to the same classes and units so that they can be scored together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.metrics.scores import trivial_beliefs
from nnes.model.outputs import SIGMAS, Verdicts
from nnes.model.targets import Target


def aligned(verdicts: Verdicts, target: Target) -> Verdicts:
    """The same answers, over the classes of `target`. A class that the expert lacks gets no probability.

    A value's beliefs become the value itself, and its own margin becomes a variance, which may differ by case.
    """
    if verdicts.intervals is not None:
        low, high = verdicts.intervals.T
        plain = replace(target, centre=0.0, scale=1.0, margin=0.0)
        return Verdicts(plain, verdicts.values[None], ((high - low)[None] / 2 / SIGMAS) ** 2)
    beliefs = np.zeros((target.width, verdicts.beliefs.shape[1]), np.float32)
    beliefs[np.array([target.finder.find(label) for label in verdicts.target.labels])] = verdicts.beliefs
    return Verdicts(target, beliefs)


def trivial(target: Target, truth: Array, cases: int) -> Verdicts:
    """The trivial guess for `cases` new cases, from the training cases' `truth`."""
    return aligned(Verdicts(target, trivial_beliefs(target, truth).repeat(cases, axis=1)), target)


def joined(parts: Sequence[Verdicts]) -> Verdicts:
    """Aligned answers about one target, concatenated."""
    variances = [part.variance for part in parts if part.variance is not None]
    beliefs = np.hstack([part.beliefs for part in parts])
    return Verdicts(parts[0].target, beliefs, np.hstack(variances) if variances else None)
