"""Which cases are about the same individual: those of one subject, or the copies of one case."""

import numpy as np

from nnes.arrays import Array, fingerprints

MANY_CASES = 5000  # distinct cases; with this many, equal rows are taken for copies without further checks
FEW_LEVELS = 5  # a number with no more distinct values cannot identify anyone


def distinct_cases(facts: Array, truth: Array, is_number: Array) -> Array:
    """(cases,): equal for a case and its copies. `is_number` covers the attributes, then the targets.

    Where the columns allow only a few combinations, as with class, sex and survival, equal rows are different people.
    """
    marks = fingerprints(np.stack([fingerprints(facts), fingerprints(truth)]))
    distinct = len(np.unique(marks))
    if distinct >= min(MANY_CASES, len(marks)):
        return marks
    cases = np.vstack([facts, truth])
    # Shuffling each column shows how many distinct rows the columns would give by chance.
    possible = len(np.unique(fingerprints(np.random.default_rng(0).permuted(cases, axis=1))))
    identifying = any(len(np.unique(row)) > max(FEW_LEVELS, distinct / 2) for row in cases[is_number])
    return marks if identifying or possible >= 2 * distinct else np.arange(len(marks))
