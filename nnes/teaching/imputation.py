"""Fill in taught cases' unknown facts. Left blank, they would leak those cases' answers."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.learning.cases import TypedCases
from nnes.model.imputation import with_gaps_imputed

MOST_UNKNOWN, FEW = 0.2, 3  # a column with a larger share and number of unknown facts is sparse


def are_sparse(gaps: Array) -> Array:
    """(columns,), from which facts are unknown (columns, cases)."""
    return np.asarray((gaps.mean(axis=1) > MOST_UNKNOWN) & (gaps.sum(axis=1) > FEW))


def imputed(cases: TypedCases) -> TypedCases:
    """Each unknown fact is copied from the nearest case that has it."""
    facts, rng = cases.facts.copy(), np.random.default_rng(0)
    gaps = np.isnan(facts)
    # Copying most of a column from cases with the same answer would plant the answers in it, so it is drawn at random.
    for row in np.flatnonzero(are_sparse(gaps)):
        facts[row, gaps[row]] = rng.choice(facts[row, ~gaps[row]], gaps[row].sum())
    facts = with_gaps_imputed(cases.columns[: len(facts)], facts, cases.targets, cases.truth)
    return replace(cases, cells=np.vstack([facts, cases.truth]))
