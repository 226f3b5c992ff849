"""Nearest-neighbour imputation of taught cases' unknown facts. Left blank, they would leak those cases' answers."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.explaining.neighbours import gower_distances
from nnes.learning.cases import TypedCases

CANDIDATES = 256  # complete cases of each class, among which the nearest is sought
MOST_UNKNOWN, FEW = 0.2, 3  # a column with a larger share and number of unknown facts is sparse
BATCH = 512  # incomplete cases at a time


def are_sparse(gaps: Array) -> Array:
    """(columns,), from which facts are unknown (columns, cases)."""
    return np.asarray((gaps.mean(axis=1) > MOST_UNKNOWN) & (gaps.sum(axis=1) > FEW))


def imputed(cases: TypedCases) -> TypedCases:
    """Each unknown fact is copied from the most similar complete case, of the same class if there is one."""
    cells, rng = cases.cells.copy(), np.random.default_rng(0)
    gaps = np.isnan(cells)
    sparse = are_sparse(gaps)
    # Copying most of a column from cases of the same class would plant the answers in it, so it is drawn at random.
    for row in np.flatnonzero(sparse | gaps[~sparse].any(axis=0).all()):
        cells[row, gaps[row]] = rng.choice(cells[row, ~gaps[row]], gaps[row].sum())
    spans = [column.high - column.low for column in cases.columns]
    incomplete = np.isnan(cells).any(axis=0)
    classes = np.zeros(len(cases)) if cases.targets[0].is_number else cases.truth[0]
    for code in np.unique(classes[incomplete]):
        same_class = ~incomplete & (classes == code)
        complete = np.flatnonzero(same_class if same_class.any() else ~incomplete)
        candidates = cells[:, complete[:: -(-len(complete) // CANDIDATES)]]
        wanting = np.flatnonzero(incomplete & (classes == code))
        for batch in np.split(wanting, range(BATCH, len(wanting), BATCH)):
            distances = gower_distances(cases.columns, cells[:, batch], candidates, spans, np.ones(len(spans)))
            nearest = (distances + rng.random(distances.shape) * 1e-9).argmin(axis=1)  # ties are broken at random
            cells[:, batch] = np.where(np.isnan(cells[:, batch]), candidates[:, nearest], cells[:, batch])
    return replace(cases, cells=cells)
