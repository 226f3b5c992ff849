"""Unknown facts of taught cases. Left as blanks, they would become a value that gives those cases' answers away."""

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.teaching.cases import Casebook

DONORS = 256  # complete cases of each class that may lend their facts
BATCH = 512  # incomplete cases at a time


def filled_in(book: Casebook) -> Array:
    """The cells, with unknown facts lent by the most similar complete case, of the same class if there is one."""
    cells, rng = book.cells.copy(), np.random.default_rng(0)
    incomplete = np.isnan(cells).any(axis=0)
    classes = np.zeros(len(book)) if book.columns[-book.targets].is_number else book.truth[0]
    for kind in np.unique(classes[incomplete]):
        kin = ~incomplete & (classes == kind)
        donors = np.flatnonzero(kin if kin.any() else ~incomplete)
        lending = cells[:, donors[:: -(-len(donors) // DONORS)]]
        needy = np.flatnonzero(incomplete & (classes == kind))
        for cases in np.split(needy, range(BATCH, len(needy), BATCH)):
            nearest = _nearest(book, cells[:, cases], lending, rng)
            cells[:, cases] = np.where(np.isnan(cells[:, cases]), lending[:, nearest], cells[:, cases])
    return cells


def _nearest(book: Casebook, cases: Array, donors: Array, rng: Generator) -> Array:
    """(cases,): each one's donor, by what is known of it. Chance breaks ties."""
    distances = rng.random((cases.shape[1], donors.shape[1])) * 1e-9
    for column, own, theirs in zip(book.columns, cases, donors, strict=True):
        known = ~np.isnan(own)
        mine = own[known, None]
        with np.errstate(all="ignore"):  # a blank is infinite: as far from a number as any, and at no distance from one
            apart = np.fmin(abs(mine - theirs) / (column.high - column.low), 1) if column.is_number else 1
        distances[known] += apart * (mine != theirs)
    return distances.argmin(axis=1)
