"""Merge taught cases into the stored ones. Each is added, corrects a stored case, or is stored already."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nnes.arrays import Array, fingerprints
from nnes.cells import Labels, excerpt
from nnes.errors import TableError, UsageError, choices
from nnes.learning.cases import TypedCases
from nnes.teaching.batch import Batch
from nnes.teaching.copies import NEW, paired
from nnes.teaching.match import match


@dataclass(frozen=True, eq=False)
class Merged:
    cases: TypedCases  # all of them, the added ones last
    taught: TypedCases  # the batch, with unknown facts taken from the stored cases that it updates
    added: int
    changed: int
    positions: Array  # (taught cases,): the index of each among `cases`
    notes: tuple[str, ...] = ()


def merge_as_new(stored: TypedCases, batch: Batch) -> Merged:
    taught = batch.cases
    return Merged(_joined(stored, taught), taught, len(taught), 0, len(stored) + np.arange(len(taught)))


def merge_by_facts(stored: TypedCases, batch: Batch, origins: list[str]) -> Merged:
    """A row that is a stored case gives that one case its answer. The other rows are added."""
    taught, at = batch.cases, match(stored, batch, origins)
    is_new = at == NEW
    cases = replace(stored, cells=stored.cells.copy())
    cases.truth[:, at[~is_new]] = taught.truth[:, ~is_new]
    changed = (cases.truth != stored.truth).any(axis=0)
    added = taught.take(np.flatnonzero(is_new))
    notes = _conflict_notes(cases, added)
    return Merged(_joined(cases, added), taught, len(added), int(changed.sum()), _positions(at, len(stored)), notes)


def _positions(at: Array, stored: int) -> Array:
    return np.where(at == NEW, stored + np.cumsum(at == NEW) - 1, at)


def _conflict_notes(stored: TypedCases, added: TypedCases) -> tuple[str, ...]:
    same_facts = np.isin(added.fingerprints(answers=False), stored.fingerprints(answers=False))
    conflicts = np.sum(same_facts & ~np.isin(added.fingerprints(), stored.fingerprints()))
    note = f"In {conflicts:,} of the added cases, stored facts have another answer. To correct by id, give `key='COL'`."
    return (note,) if conflicts else ()


def merge_by_key(stored: TypedCases, batch: Batch, key: str) -> Merged:
    """A case with a stored key updates that case. What it leaves unknown stays as it was."""
    old, new = _keys(stored, batch, key)
    taught, at = batch.cases, paired(new, old)
    known, rows = at >= 0, at[at >= 0]
    cells = np.where(np.isnan(taught.cells) & known, stored.cells[:, at], taught.cells)
    aside = {name: _updated_texts(texts, batch, name, at) for name, texts in stored.aside.items()}
    taught = replace(taught, cells=cells, aside=aside)
    if (empty := np.isnan(taught.facts).all(axis=0)).any():
        raise TableError(
            f"No stored case has the {key} of {_place(batch, np.asarray(empty))}, and it gives no facts of its own."
        )
    before, after = (cases.fingerprints(stored.aside) for cases in (stored.take(rows), taught))
    order = np.arange(len(stored))
    order[rows] = len(stored) + np.flatnonzero(known)
    cases = _joined(stored, taught).take(np.r_[order, len(stored) + np.flatnonzero(~known)])
    return Merged(cases, taught, int(np.sum(~known)), int(np.sum(before != after[known])), _positions(at, len(stored)))


def _keys(stored: TypedCases, batch: Batch, key: str) -> tuple[Array, Array]:
    names = [*(column.name for column in stored.columns[: len(stored.facts)]), *stored.aside]
    if (index := Labels(names).find(key)) is None:
        raise UsageError(f"The stored cases have no column '{key}' to match by. {choices(key, names)}")
    old, new = (_key_cells(cases, index, names[index]) for cases in (stored, batch.cases))
    if new.has_nulls():
        blank = _place(batch, new.is_null().to_numpy())
        raise TableError(f"There is no {key} for {blank}. Every case needs one, to be matched by it.")
    twice = (new.is_duplicated() | new.is_in(old.filter(old.is_duplicated()).implode())).to_numpy()
    if twice.any():
        raise TableError(f"The {key} of {_place(batch, twice)} belongs to several cases. A key must name just one.")
    return fingerprints([old]), fingerprints([new])


def _key_cells(cases: TypedCases, index: int, name: str) -> pl.Series:
    if index < len(cases.facts):
        return pl.Series(cases.cells[index], nan_to_null=True)
    return _aside(cases, name).str.strip_chars().replace("", None)


def _place(batch: Batch, cases: Array) -> str:
    return f"{batch.table.place(int(cases.argmax()))} of {excerpt(batch.table.origin)}"


def _updated_texts(stored: pl.Series, batch: Batch, name: str, at: Array) -> pl.Series:
    """A table's cell replaces the stored one even if it is blank. A column that was not given stays."""
    given, kept = _aside(batch.cases, name), stored.gather(pl.Series(at).replace(-1, None))
    return given if name in batch.cases.aside and not batch.manual else given.zip_with(given.is_not_null(), kept)


def _aside(cases: TypedCases, name: str) -> pl.Series:
    return cases.aside[name] if name in cases.aside else pl.repeat(None, len(cases), dtype=pl.String, eager=True)


def _joined(stored: TypedCases, taught: TypedCases) -> TypedCases:
    aside = {name: pl.concat([texts, _aside(taught, name)]) for name, texts in stored.aside.items()}
    return replace(taught, cells=np.hstack([stored.cells, taught.cells]), aside=aside)
