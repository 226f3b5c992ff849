"""Whether a column's few blanks tell the answer, as when a test is left out for one kind of fault."""

from collections.abc import Sequence
from math import comb
from statistics import NormalDist

import numpy as np

from nnes.arrays import Array
from nnes.learning.cases import Typed

FEWEST_TELLING = 4
FALSE_ALARMS = 1e-4  # of one column, so that even a wide table seldom has one


def tell_the_answer(gaps: Array, targets: Sequence[Typed]) -> bool:
    """Whether a few blanks (cases,) gather in one class, or at one end of a value's range, beyond all luck."""
    if np.count_nonzero(gaps) < FEWEST_TELLING or gaps.all():
        return False
    chances = [(_class_chance if target.labels else _rank_chance)(gaps, truth) for target, truth in targets]
    return any(chance * len(chances) < FALSE_ALARMS for chance in chances)


def _class_chance(gaps: Array, truth: Array) -> float:
    """Fisher's exact test for the class with the most blanks, with Bonferroni's correction for the choice."""
    codes, cases, blanks = truth.astype(int), len(gaps), int(gaps.sum())
    sizes, found = np.bincount(codes), np.bincount(codes[gaps])
    size, most = int(sizes[found.argmax()]), int(found.max())
    ways = sum(comb(size, count) * comb(cases - size, blanks - count) for count in range(most, blanks + 1))
    return ways / comb(cases, blanks) * len(sizes)


def _rank_chance(gaps: Array, truth: Array) -> float:
    """Wilcoxon's rank-sum test, two-sided, by the normal approximation. Ties make it err towards no."""
    ordered, cases, blanks = np.sort(truth), len(gaps), int(gaps.sum())
    ranks = (ordered.searchsorted(truth[gaps]) + ordered.searchsorted(truth[gaps], side="right")) / 2
    deviation = (blanks * (cases - blanks) * (cases + 1) / 12) ** 0.5
    return 2 * NormalDist().cdf(-abs(ranks.sum() - blanks * cases / 2) / deviation)
