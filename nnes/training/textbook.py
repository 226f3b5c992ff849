"""Tables that state a rule rather than sample one: a truth table, or a pattern or two of symptoms for each fault.

Holding a case out of such a table removes the only evidence for it, so held-out answers favour a network that learns
nothing. These tables are learned by heart instead.
"""

import math

import numpy as np

from nnes.arrays import Array
from nnes.training.dataset import Dataset

MOST_CASES = 300
PATTERNS = 3  # for each class; with fewer, holding one out leaves next to nothing to learn that class from
COVERED = 1 / 3  # of all possible cases; from there on, a new case is often an old one


def is_textbook(dataset: Dataset, covered: float = COVERED) -> bool:
    """Whether the classes never contradict each other, and either have few patterns each or cover that share."""
    if len(dataset) > MOST_CASES or any(target.is_number for target in dataset.targets):
        return False
    patterns = _distinct(dataset.facts)
    if patterns < _distinct(np.vstack([dataset.facts, dataset.truth])):
        return False
    possible = math.prod(len(np.unique(row)) for row in dataset.facts)
    discrete = all(len(np.unique(row)) <= patterns / 2 for row in dataset.facts)
    return patterns < PATTERNS * _distinct(dataset.truth[:1]) or (discrete and patterns >= covered * possible)


def _distinct(cases: Array) -> int:
    return np.unique(cases, axis=1).shape[1]
