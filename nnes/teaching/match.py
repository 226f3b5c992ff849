"""Which stored case, if any, each taught row is, when no key says so."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.cases import TypedCases
from nnes.teaching import copies
from nnes.teaching.batch import INLINE, Batch
from nnes.teaching.copies import BEYOND_CHANCE, NEW, occurrences, opens_with_copy, paired, repeated_share, unpaired

MOSTLY_FILLED = 0.8  # the share of cases that an identifying column must fill; a sparser one holds remarks
FEW = 0.1  # the share of cases that one table may correct; more may be an experiment that was run again
FEW_ROWS = 3  # this many may be corrected, however small the table
SUSPICIOUS = math.log(20)  # with this much evidence of a copy, rows are not assumed to be new
MOST_FALSE_MATCHES = 0.05  # the expected number of new rows that are mistaken for stored cases


@dataclass(frozen=True, eq=False)
class Hashes:
    """Fingerprints of cases, each (cases,)."""

    facts: Array  # of the facts and any identifying columns
    whole: Array  # of those and the answers

    @classmethod
    def of(cls, cases: TypedCases, identifiers: list[str]) -> "Hashes":
        return cls(cases.fingerprints(identifiers, answers=False), cases.fingerprints(identifiers))

    def __len__(self) -> int:
        return len(self.facts)


def match(stored: TypedCases, batch: Batch, origins: list[str]) -> Array:
    """(rows,): the index of each row's stored case, or NEW. `origins` names the tables so far, the latest last."""
    identifiers, unique = _identifiers(stored, batch)
    old, new = Hashes.of(stored, identifiers), Hashes.of(batch.cases, identifiers)
    origin = batch.table.origin
    if unique or not np.isin(new.facts, old.facts).any():
        return paired(new.facts, old.facts)
    if (origin != INLINE or len(new) > 1) and origin == origins[-1] and _ends_with(old.whole, new.whole):
        return np.arange(len(old) - len(new), len(old))
    if len(new) == len(old) and (equals := paired(new.whole, old.whole)).min() != NEW:
        return equals
    if len(new) == 1:
        return np.where(occurrences(new.facts, old.facts) == 1, paired(new.facts, old.facts), NEW)
    is_log = batch.manual and origin != INLINE
    if is_log and len(origins) == 1 and origin not in origins and repeated_share(old.facts):
        return np.full(len(new), NEW)  # nothing was taught yet, so no consultation is stored
    if (found := _as_copy(old, new, continues_log=is_log and origin == origins[-1])) is not None:
        return found
    if (found := _as_resorted(old, new)) is not None:
        return found
    if (found := _row_by_row(old, new, familiar=origin in origins)) is not None:
        return found
    if not (is_log and origin in origins) and _is_new_batch(old, new):
        return np.full(len(new), NEW)
    known = np.isin(new.facts, old.facts).sum()
    raise _cannot_tell(f"{known:,} of the {len(new):,} rows of {origin} have the facts of stored cases")


def _cannot_tell(finding: str) -> TableError:
    return TableError(
        f"{finding}, and nnes cannot tell whether they are the same cases or new ones. If every row is a new case, "
        "give `append=True`. If a column such as an id tells the cases apart, give `key='COL'`. Otherwise "
        "teach just the new rows with `append=True`, or `learn` from the whole table."
    )


def _identifiers(stored: TypedCases, batch: Batch) -> tuple[list[str], bool]:
    """The set-aside columns that help to tell cases apart, and whether they name just one case each."""
    taught = batch.cases
    given = [name for name, texts in taught.aside.items() if texts.count()]
    usual = [name for name in given if stored.aside[name].count() >= MOSTLY_FILLED * len(stored)]
    for name in [name for name in usual if _is_unique(stored.aside[name])]:
        shared = taught.aside[name].is_in(stored.aside[name].implode()).fill_null(False).to_numpy()
        differing = shared & ~np.isin(Hashes.of(taught, [name]).facts, Hashes.of(stored, [name]).facts)
        if len(taught) == 1 or not differing.any():
            return [name], _is_unique(taught.aside[name]) and not taught.aside[name].has_nulls()
        if differing.sum() < shared.sum() / 2:
            rows = f"{differing.sum():,} of the rows of {batch.table.origin}"
            raise _cannot_tell(f"In {rows}, a stored {name} comes with other facts")
        usual.remove(name)  # each file numbers its rows afresh
    return usual, False


def _is_unique(texts: pl.Series) -> bool:
    return texts.drop_nulls().n_unique() == texts.count()


def _ends_with(stored: Array, rows: Array) -> bool:
    return np.array_equal(stored[-len(rows) :], rows)


def _as_copy(old: Hashes, new: Hashes, continues_log: bool) -> Array | None:
    """The match, if the rows are a stored table in its own order, perhaps with a few corrections or more rows."""
    for stored, rows in [(old.whole, new.whole), (old.facts, new.facts)]:
        for start, first, length in _shared_runs(stored, rows, continues_log):
            cases, copied = np.arange(start, start + length), np.arange(first, first + length)
            if (partners := paired(new.whole[copied], old.whole[cases])).min() != NEW:
                cases = cases[partners]  # at most, rows with equal facts have changed places
            corrected = np.sum(old.whole[cases] != new.whole[copied])
            rest_is_new = _holds_no_copy(np.delete(new.facts, copied), np.delete(old.facts, cases))
            if corrected <= max(FEW * length, min(FEW_ROWS, length // 2)) and rest_is_new:
                found = np.full(len(new), NEW)
                found[copied] = cases
                return found
    return None


def _as_resorted(old: Hashes, new: Hashes) -> Array | None:
    """The match, if the rows are a stored table in another order."""
    if opens_with_copy(new.whole, old.whole, old.whole):
        return None  # it starts as an ordered copy, so its added rows may equal the adjacent stored cases by chance
    start = copies.find_resorted(new.whole, old.whole)
    return None if start is None else start + paired(new.whole, old.whole[start : start + len(new)])


def _shared_runs(stored: Array, rows: Array, continues_log: bool) -> list[tuple[int, int, int]]:
    """Runs that are no coincidence, each as its first stored case, its first row and its length.

    The boundaries between the stored tables are not recorded. So a run must cover every row, or reach the last stored
    case. Otherwise nothing shows where the copy ends and the new rows begin.
    """
    runs, evidence = [], copies.run_evidence(rows, stored)
    if (start := copies.find_run(rows, stored)) is not None and evidence[-1] > BEYOND_CHANCE + math.log(len(stored)):
        runs.append((start, 0, len(rows)))
    lengths = copies.overlaps(stored, rows)
    if lengths and (evidence[lengths[0] - 1] > BEYOND_CHANCE or (continues_log and len(lengths) == 1)):
        runs.append((len(stored) - lengths[0], 0, lengths[0]))
    if (first := copies.find_run(stored, rows)) is not None and opens_with_copy(stored, rows, stored):
        runs.append((0, first, len(stored)))
    return runs


def _holds_no_copy(rows: Array, stored: Array) -> bool:
    if not np.isin(rows, stored).any():
        return True
    return not (
        copies.match_evidence(rows, stored) > SUSPICIOUS
        or unpaired(stored, rows).mean() < FEW
        or opens_with_copy(rows, stored, stored)
        or opens_with_copy(stored, rows, stored)
    )


def _row_by_row(old: Hashes, new: Hashes, familiar: bool) -> Array | None:
    """The match, if facts repeat so seldom that a row with stored facts is that case."""
    repeats = repeated_share(old.facts)
    distinct = not repeats and (familiar or not unpaired(new.facts, old.facts).any())
    if not (distinct or copies.match_evidence(new.facts, old.facts) > BEYOND_CHANCE):
        return None
    found = paired(new.whole, old.whole)
    rows, cases = np.flatnonzero(found == NEW), np.setdiff1d(np.arange(len(old)), found)
    partners = paired(new.facts[rows], old.facts[cases])
    corrected = rows[partners != NEW]
    found[corrected] = cases[partners[partners != NEW]]
    left = np.setdiff1d(cases, found)
    coincidences = repeats * np.sum(found == NEW) if len(left) else 0
    # A stored case that was not matched, but has a row's facts, may be the one that this row corrects.
    ambiguous = np.isin(old.facts[left], new.facts) & ~np.isin(old.whole[left], new.whole)
    unique = (occurrences(new.facts[corrected], old.facts) == 1).all()
    is_clear = unique and coincidences < MOST_FALSE_MATCHES and not ambiguous.any()
    return found if is_clear and len(corrected) <= max(FEW_ROWS, FEW * len(old)) else None


def _is_new_batch(old: Hashes, new: Hashes) -> bool:
    """Whether stored facts recur in just a few rows, as they do among the stored cases themselves."""
    few = np.isin(new.facts, old.facts).mean() < 2 * FEW
    return bool(repeated_share(old.facts) and few and _holds_no_copy(new.facts, old.facts))
