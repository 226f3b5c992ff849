"""How far an interval reaches below and above each value, learned from the held-out errors of values near it."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.model.outputs import COVERAGE
from nnes.model.rounding import rounded, significant
from nnes.model.targets import Target

FEWEST_CASES = 60  # with fewer, one width is all that can be learned
LEVELS = (0.01, 0.05, 0.12, 0.25, 0.4, 0.55, 0.7, 0.82, 0.9, 0.95, 0.99)  # the quantiles of the values that get a band
NEAR = 0.15  # the kernel's bandwidth, in ranks from 0 to 1, for 400 cases
SIZE_PRIOR, SHAPE_PRIOR = 3, 20  # in cases: the pull of all errors on a band's mean error, and on its quantiles
SHORTEST = 0.2  # reach, in mean errors, so that a value is always inside its interval
OVERFIT = 5  # cases: bands hold about this many more of the errors that they were fitted to than of new ones
ON_BOUND = 0.1  # where this share of the true values lie on a bound, intervals reach it
SLACK = 1.25  # so that they still do when the margin is narrowed for the final network


def with_intervals(target: Target, values: Array, truth: Array) -> Target:
    """The target with its margin and bands. `values` (cases,) are held-out answers."""
    target = replace(target, blank_deviations=())  # they were measured against the old bands
    errors, knots = truth - values, _knots(values)
    if len(values) < FEWEST_CASES or len(knots) < 2 or not errors.any():
        return replace(target, margin=conformal(abs(errors), COVERAGE), bands=())
    below, above = _reaches(knots, values, errors)
    needed = np.maximum(-errors / np.interp(values, knots, below), errors / np.interp(values, knots, above))
    factor = conformal(needed, COVERAGE + OVERFIT / max(len(values), 100))
    below, above = factor * below, factor * above
    close = _nearness(knots, values, NEAR / 3)
    below, above = (
        _to_bound(reach, bound, knots, close, truth)
        for reach, bound in [(below, target.floor), (above, target.ceiling)]
    )
    margin = significant(np.interp(values, knots, below + above).mean() / 2, 3)
    if not margin:
        return replace(target, margin=0.0, bands=())
    rows = zip(knots.tolist(), below / margin, above / margin, strict=True)
    bands = tuple((knot, significant(down, 3), significant(up, 3)) for knot, down, up in rows)
    return replace(target, margin=margin, bands=bands)


def conformal(scores: Array, coverage: float) -> float:
    """The score that a new case stays within that often (split conformal prediction)."""
    return float(np.quantile(scores, coverage, method="weibull"))


def _knots(values: Array) -> Array:
    """The values that get a band. Each is rounded to the gaps beside it, so that it is no individual's own."""
    knots = np.unique(np.quantile(values, LEVELS))
    return np.unique(list(map(rounded, knots, np.gradient(knots)))) if len(knots) > 1 else knots


def _nearness(knots: Array, values: Array, bandwidth: float) -> Array:
    """Gaussian kernel weights (knots, cases), by rank. More cases allow a narrower kernel."""
    ordered = np.sort(values)

    def rank(points: Array) -> Array:
        return (ordered.searchsorted(points) + ordered.searchsorted(points, side="right")) / (2 * len(values))

    distances = (rank(values) - rank(knots)[:, None]) / (bandwidth * (len(values) / 400) ** -0.2)
    return np.exp(-0.5 * distances**2)


def _reaches(knots: Array, values: Array, errors: Array) -> tuple[Array, Array]:
    """(knots,) twice: the mean error near each knot, times the tails of the errors measured in their own mean."""
    near, sizes = _nearness(knots, values, NEAR), abs(errors)
    size = (near @ sizes + SIZE_PRIOR * sizes.mean()) / (near.sum(axis=1) + SIZE_PRIOR)
    scaled, tail = errors / np.interp(values, knots, size), (1 - COVERAGE) / 2
    low, high = np.transpose(
        [
            np.quantile(scaled, [tail, 1 - tail], weights=weights, method="inverted_cdf")
            for weights in near + SHAPE_PRIOR / len(values)
        ]
    )
    return size * np.maximum(-low, SHORTEST), size * np.maximum(high, SHORTEST)


def _to_bound(reach: Array, bound: float | None, knots: Array, near: Array, truth: Array) -> Array:
    """Lengthen the reach where many true values lie on the bound: stopping just short would miss them all."""
    if bound is None:
        return reach
    piled = near @ (truth == bound) > ON_BOUND * near.sum(axis=1)
    return np.where(piled, np.maximum(reach, SLACK * abs(knots - bound)), reach)
