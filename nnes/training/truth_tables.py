"""Tables that state a rule rather than sample one: a truth table, or a pattern or two of symptoms for each fault.

Holding a case out of such a table removes the only evidence for it, so held-out scores favour a network that learns
nothing. The learner fits every case of these tables instead.
"""

import math

import numpy as np

from nnes.arrays import Array, fingerprints
from nnes.training.dataset import Dataset

MOST_CASES = 300
PATTERNS_PER_CLASS = 3  # with fewer, holding one out leaves almost nothing to learn that class from
COVERED = 1 / 3  # a table with this share of all possible cases already holds many of the cases to come
FEWEST_PAIRS = 3  # of patterns with one class; fewer cannot show whether the classes are more than chance
BEYOND_CHANCE = 3.0  # standard errors


def must_fit_every_case(dataset: Dataset) -> bool:
    """Whether the table may state a rule: each class has few patterns, or it holds many of all possible cases."""
    return _is_consistent(dataset) and (_has_few_patterns(dataset) or _coverage(dataset) >= COVERED)


def is_truth_table(dataset: Dataset, covered: float = 1.0) -> bool:
    """Whether the cases to come will be like the learned ones, so that confidence may rest on those.

    A short sample in many classes also has few patterns for each. It differs in that its cases do not recur, and
    those of one class are no more alike than any others.
    """
    if not _is_consistent(dataset):
        return False
    recurring = len(dataset) >= 2 * _distinct(dataset.facts)
    return _coverage(dataset) >= covered or (_has_few_patterns(dataset) and (recurring or _classes_cohere(dataset)))


def _is_consistent(dataset: Dataset) -> bool:
    """Whether it is a short table of classes, in which equal facts always have the same class."""
    if len(dataset) > MOST_CASES or any(target.is_number for target in dataset.targets):
        return False
    return _distinct(dataset.facts) == _distinct(np.vstack([dataset.facts, dataset.truth]))


def _has_few_patterns(dataset: Dataset) -> bool:
    return _distinct(dataset.facts) < PATTERNS_PER_CLASS * _distinct(dataset.truth[:1])


def _coverage(dataset: Dataset) -> float:
    """The share of all possible cases that the table holds; none, if an attribute's values seldom recur."""
    patterns, levels = _distinct(dataset.facts), [len(np.unique(row)) for row in dataset.facts]
    return patterns / math.prod(levels) if max(levels) <= patterns / 2 else 0.0


def _classes_cohere(dataset: Dataset) -> bool:
    """Whether the patterns of one class share more of their facts than chance would give, or are too few to tell."""
    patterns = np.unique(np.vstack([dataset.truth[:1], dataset.facts]), axis=1)
    first, second = np.triu_indices(patterns.shape[1], 1)
    same_class = patterns[0, first] == patterns[0, second]
    if same_class.sum() < FEWEST_PAIRS:
        return True
    shared = np.sum([row[first] == row[second] for row in patterns[1:]], axis=0)
    return bool(shared[same_class].mean() - shared.mean() > BEYOND_CHANCE * shared.std() / math.sqrt(same_class.sum()))


def _distinct(cases: Array) -> int:
    return int(np.unique(fingerprints(cases + 0.0)).size)
