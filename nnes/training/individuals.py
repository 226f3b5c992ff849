"""Which cases are about the same individual: those of one subject, or the copies of one case."""

import numpy as np

from nnes.arrays import Array, fingerprints

MANY_CASES = 5000  # distinct cases; with this many, equal rows are taken for copies without further checks
FEW_LEVELS = 5  # a number with no more distinct values cannot identify anyone
LARGEST_GRADE = 10  # whole numbers up to this are grades or flags, rather than someone's figures
MOST_COPIES = 50  # of a row with figures, on average; a row that recurs more often is a common situation
MOST_PATTERN_COPIES = 5  # the same, for a row of only labels and grades


def distinct_cases(facts: Array, truth: Array, is_number: Array) -> Array:
    """(cases,): equal for a case and its copies. `is_number` covers the attributes, then the targets.

    Where the facts allow only a few combinations, as with class and sex, equal rows are different people.
    """
    marks = fingerprints(np.stack([fingerprints(facts), fingerprints(truth)]))
    distinct = len(np.unique(marks))
    if distinct >= min(MANY_CASES, len(marks)):
        return marks
    numbers, repeats = np.vstack([facts, truth])[is_number], len(marks) / distinct
    if any(len(np.unique(row)) > max(FEW_LEVELS, distinct / 2) for row in numbers):
        are_copies = repeats <= MOST_COPIES or has_rare_combinations(facts)
    else:
        filled = numbers[np.isfinite(numbers)]
        has_figures = (filled % 1).any() or (abs(filled) > LARGEST_GRADE).any()
        are_copies = repeats <= (MOST_COPIES if has_figures else MOST_PATTERN_COPIES) and has_rare_combinations(facts)
    return marks if are_copies else np.arange(len(marks))


def has_rare_combinations(facts: Array) -> bool:
    """Whether chance would give at least twice as many distinct rows, as shuffling each column shows.

    Targets must be left out: one that follows from the facts would make any table's combinations look rare.
    """
    shuffled = np.random.default_rng(0).permuted(facts, axis=1)
    return len(np.unique(fingerprints(shuffled))) >= 2 * len(np.unique(fingerprints(facts)))
