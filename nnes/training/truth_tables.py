"""Tables that state a rule rather than sample one: a truth table, or a pattern or two of symptoms for each fault.

Holding a case out of such a table removes the only evidence for it, so held-out scores favour a network that learns
nothing. The learner fits every case of these tables instead.
"""

import math

import numpy as np

from nnes.arrays import Array
from nnes.training.dataset import Dataset

MOST_CASES = 300
PATTERNS_PER_CLASS = 3  # with fewer, holding one out leaves almost nothing to learn that class from
COVERED = 1 / 3  # a table with this share of all possible cases already holds many of the cases to come


def is_truth_table(dataset: Dataset, covered: float = COVERED) -> bool:
    """Whether equal facts always have the same class, and either each class has few patterns, or the table holds the
    share `covered` of all possible cases.
    """
    if len(dataset) > MOST_CASES or any(target.is_number for target in dataset.targets):
        return False
    patterns = _distinct(dataset.facts)
    if patterns < _distinct(np.vstack([dataset.facts, dataset.truth])):
        return False
    levels = [len(np.unique(row)) for row in dataset.facts]
    few_patterns = patterns < PATTERNS_PER_CLASS * _distinct(dataset.truth[:1])
    return few_patterns or (all(count <= patterns / 2 for count in levels) and patterns >= covered * math.prod(levels))


def _distinct(cases: Array) -> int:
    return np.unique(cases, axis=1).shape[1]
