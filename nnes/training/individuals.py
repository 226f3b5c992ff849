"""Whose each case is. A subject's cases count as one individual, and so do the copies of a case."""

import numpy as np

from nnes.arrays import Array

PLENTY = 5000  # distinct cases; with so many, it no longer matters whether they repeat by nature
FEW_LEVELS = 5


def fingerprints(facts: Array) -> Array:
    """(cases,): equal for cases with the same facts."""
    marks = np.zeros(facts.shape[1], np.uint64)
    for row in facts:
        marks ^= row.view(np.uint64)
        marks ^= marks >> 32
        marks *= 0x9E3779B97F4A7C15
    return marks


def distinct_cases(facts: Array, truth: Array, is_number: Array) -> Array:
    """(cases,): equal for a case and its copies. `is_number` covers the attributes, then the targets.

    Where the columns allow only a few combinations, as with class, sex and survival, equal rows are different people.
    """
    marks = fingerprints(np.stack([fingerprints(facts), fingerprints(truth)]))
    distinct = len(np.unique(marks))
    if distinct >= min(PLENTY, len(marks)):
        return marks
    cases = np.vstack([facts, truth])
    possible = len(np.unique(fingerprints(np.random.default_rng(0).permuted(cases, axis=1))))
    personal = any(len(np.unique(row)) > max(FEW_LEVELS, distinct / 2) for row in cases[is_number])
    return marks if personal or possible >= 2 * distinct else np.arange(len(marks))
