"""Quick tests of whether something explains the residuals (outputs, cases) that the other columns leave."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from nnes.arrays import Array
from nnes.learning.splits import BLOCKS, later_blocks

FALSE_ALARMS = 0.01  # of each test
FEWEST_CASES = 20


def differs_by_level(levels: Array, residuals: Array) -> bool:
    """One-way analysis of variance, of each output in turn. `levels` (cases,) is NaN for a case to leave out."""
    known = np.isfinite(levels)
    _, codes, sizes = np.unique(levels[known], return_inverse=True, return_counts=True)
    rows = _standardised(residuals[:, known])
    if len(sizes) < 2 or not len(rows):
        return False
    between = np.array([(np.bincount(codes, row) ** 2 / sizes).sum() for row in rows])
    return bool(between.max() > _chi_square_limit(len(sizes) - 1, FALSE_ALARMS / len(rows)))


def has_lasting_trend(times: Array, residuals: Array) -> bool:
    """Whether a line through the earlier cases answers the later ones better than their mean does."""
    known = np.isfinite(times)
    times, rows = times[known] - times[known].min(), _standardised(residuals[:, known])
    if len(times) < FEWEST_CASES or not len(rows):
        return False
    gains = []
    for earlier, later in later_blocks(times, BLOCKS):
        level, offsets = rows[:, earlier].mean(axis=1, keepdims=True), times - times[earlier].mean()
        slope = (rows[:, earlier] @ offsets[earlier] / (np.square(offsets[earlier]).sum() or 1))[:, None]
        errors = rows[:, later] - level
        gains.append((np.square(errors) - np.square(errors - slope * offsets[later])).sum(axis=0))
    gain = np.concatenate(gains)
    return bool(gain.mean() > NormalDist().inv_cdf(1 - FALSE_ALARMS) * gain.std() / len(gain) ** 0.5)


def explained(terms: Sequence[Array], residuals: Array) -> Array:
    """(outputs, cases): their least-squares fit on some terms (cases,). It is 0 where a term is unknown."""
    known = np.isfinite(terms).all(axis=0)
    design = np.array(terms)[:, known]
    design -= design.mean(axis=1, keepdims=True)
    fit = np.zeros(residuals.shape)
    fit[:, known] = np.linalg.lstsq(design.T, residuals[:, known].T)[0].T @ design
    return fit


def _standardised(residuals: Array) -> Array:
    """Without the outputs that do not vary."""
    rows = residuals[residuals.std(axis=1) > 0].astype(float) if residuals.size else residuals[:0]
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True) if len(rows) else rows


def _chi_square_limit(freedom: int, chance: float) -> float:
    """The value that is exceeded with this chance, by the approximation of Wilson and Hilferty."""
    variance = 2 / (9 * freedom)
    return float(freedom * (1 - variance + NormalDist().inv_cdf(1 - chance) * variance**0.5) ** 3)
