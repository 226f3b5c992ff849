"""Robust ridge regression, which chooses its own penalties."""

import numpy as np

from nnes.arrays import Array

PENALTIES = 10.0 ** np.arange(-2, 4.1, 0.5)  # in cases
FACTORS = (1.0, 10.0, 100.0)  # by which the penalty on the further inputs may be greater
HUBER = 2.2  # median errors, beyond which a case pulls no harder
CAUTION = 1.2  # each degree of freedom counts this much, since plain GCV tends to overfit
EVIDENCE = 0.25  # that each case is worth, when the solutions are averaged by their scores


def robust_ridge(inputs: Array, desired: Array, weights: Array, further: Array, overlap: int) -> Array:
    """The slopes (inputs,) of Huber's regression of `desired` (cases,) on `inputs` (inputs, cases).

    `further` (inputs,) marks those that may get a greater penalty. The cases are in order of time, and the errors of
    up to `overlap` of them in a row have a cause in common.
    """
    weights, errors, repeats = weights / weights.mean(), desired - np.median(desired), 1.0
    for factors in (FACTORS[1:2], FACTORS[1:2], FACTORS):  # reweighting; only the last round tries every factor
        limit = HUBER * np.median(abs(errors)) + 1e-3 * abs(errors).mean() + 1e-12
        own = weights / np.maximum(1, abs(errors) / limit)
        weighted, count = inputs * own, own.sum() ** 2 / (own @ own) / repeats
        sums = weighted @ inputs.T, weighted @ desired, own @ desired**2
        tried = [_every_penalty(*sums, count, np.where(further, factor**-0.5, 1)) for factor in factors]
        scores, solutions = map(np.concatenate, zip(*tried, strict=True))
        slopes = np.average(solutions, 0, (scores.min() / scores) ** (EVIDENCE * count))
        errors = desired - slopes @ inputs
        repeats = _repeats(errors.clip(-limit, limit), overlap)
    return slopes


def _repeats(errors: Array, overlap: int) -> float:
    """How many cases in a row are worth one independent case, judging by their autocorrelation.

    The root is taken, because the inputs are far less alike from case to case than the errors are.
    """
    likeness = np.clip(errors[1:] @ errors[:-1] / (errors @ errors or 1), 0, 0.99)
    return float(min((1 + likeness) / (1 - likeness), overlap)) ** 0.5


def _every_penalty(products: Array, moments: Array, total: float, count: float, scales: Array) -> tuple[Array, Array]:
    """Each penalty's score by generalised cross-validation (GCV), and its slopes, for inputs times `scales`."""
    variances, axes = np.linalg.eigh(products * scales * scales[:, None])
    variances, turned = variances.clip(0), (moments * scales) @ axes
    inverses = 1 / (variances + PENALTIES[:, None])  # (penalties, inputs)
    squares = total - (inverses * (2 - variances * inverses)) @ turned**2
    free = 1 - CAUTION * (inverses @ variances) / count
    scores = np.maximum(squares, 1e-12 * total + 1e-100) / free.clip(1e-3) ** 2
    return scores, (turned * inverses) @ axes.T * scales
