"""Taught cases meet the stored ones: each is added, changes one, or was known already."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, excerpt
from nnes.errors import TableError, UsageError, choices
from nnes.teaching.cases import Casebook, Offered
from nnes.teaching.copies import NEW, fingerprints, paired
from nnes.teaching.match import match


@dataclass(frozen=True, eq=False)
class Merged:
    book: Casebook  # all the cases, the added ones last
    taught: Casebook  # the offered ones, with what their stored selves knew
    added: int
    changed: int
    notes: tuple[str, ...] = ()


def merge_as_new(stored: Casebook, offered: Offered) -> Merged:
    taught = offered.book
    return Merged(_joined(stored, taught, np.ones(len(taught), bool)), taught, len(taught), 0)


def merge_by_facts(stored: Casebook, offered: Offered, origins: list[str]) -> Merged:
    """A row that is a stored case gives that one case its answer. The other rows are added."""
    taught, at = offered.book, match(stored, offered, origins)
    fresh = at == NEW
    book = replace(stored, columns=taught.columns, cells=stored.cells.copy())
    book.truth[:, at[~fresh]] = taught.truth[:, ~fresh]
    changed = (book.truth != stored.truth).any(axis=0)
    notes = _rival_notes(book, taught.take(np.flatnonzero(fresh)))
    return Merged(_joined(book, taught, fresh), taught, int(fresh.sum()), int(changed.sum()), notes)


def _rival_notes(stored: Casebook, added: Casebook) -> tuple[str, ...]:
    same_facts = np.isin(fingerprints(added.facts), fingerprints(stored.facts))
    rivals = np.sum(same_facts & ~np.isin(fingerprints(added.cells), fingerprints(stored.cells)))
    note = f"In {rivals:,} of the added cases, stored facts have another answer. To correct by id, give `key='COL'`."
    return (note,) if rivals else ()


def merge_by_key(stored: Casebook, offered: Offered, key: str) -> Merged:
    """A case with a stored key updates that case. What it leaves unknown stays as it was."""
    old, new = _keys(stored, offered, key)
    taught, at = offered.book, paired(new, old)
    known, rows = at >= 0, at[at >= 0]
    cells = np.where(np.isnan(taught.cells) & known, stored.cells[:, at], taught.cells)
    aside = {name: _updated_texts(texts, offered, name, at) for name, texts in stored.aside.items()}
    taught = replace(taught, cells=cells, aside=aside)
    if (empty := np.isnan(taught.facts).all(axis=0)).any():
        raise TableError(
            f"No stored case has the {key} of {_place(offered, np.asarray(empty))}, and it gives no facts of its own."
        )
    before, after = (fingerprints([*book.cells, *book.aside.values()]) for book in (stored.take(rows), taught))
    order = np.arange(len(stored))
    order[rows] = len(stored) + np.flatnonzero(known)
    book = _joined(stored, taught, np.ones(len(taught), bool)).take(np.r_[order, len(stored) + np.flatnonzero(~known)])
    return Merged(book, taught, int(np.sum(~known)), int(np.sum(before != after[known])))


def _keys(stored: Casebook, offered: Offered, key: str) -> tuple[Array, Array]:
    names = [*(column.name for column in stored.columns[: -stored.targets]), *stored.aside]
    if (index := Labels(names).find(key)) is None:
        raise UsageError(f"The stored cases have no column '{key}' to match by. {choices(key, names)}")
    old, new = (_key_cells(book, index, names[index]) for book in (stored, offered.book))
    if new.has_nulls():
        blank = _place(offered, new.is_null().to_numpy())
        raise TableError(f"There is no {key} for {blank}. Every case needs one, to be matched by it.")
    twice = (new.is_duplicated() | new.is_in(old.filter(old.is_duplicated()).implode())).to_numpy()
    if twice.any():
        raise TableError(f"The {key} of {_place(offered, twice)} belongs to several cases. A key must name just one.")
    return fingerprints([old]), fingerprints([new])


def _key_cells(book: Casebook, index: int, name: str) -> pl.Series:
    if index < len(book.facts):
        return pl.Series(book.cells[index], nan_to_null=True)
    return _aside(book, name).str.strip_chars().replace("", None)


def _place(offered: Offered, cases: Array) -> str:
    return f"{offered.table.place(int(cases.argmax()))} of {excerpt(offered.table.origin)}"


def _updated_texts(stored: pl.Series, offered: Offered, name: str, at: Array) -> pl.Series:
    """A table's cell replaces the stored one even if it is blank. What was not offered at all stays."""
    given, kept = _aside(offered.book, name), stored.gather(pl.Series(at).replace(-1, None))
    return given if name in offered.book.aside and not offered.told else given.zip_with(given.is_not_null(), kept)


def _aside(book: Casebook, name: str) -> pl.Series:
    return book.aside[name] if name in book.aside else pl.repeat(None, len(book), dtype=pl.String, eager=True)


def _joined(stored: Casebook, taught: Casebook, chosen: Array) -> Casebook:
    taught = taught.take(np.flatnonzero(chosen))
    aside = {name: pl.concat([texts, _aside(taught, name)]) for name, texts in stored.aside.items()}
    return replace(taught, cells=np.hstack([stored.cells, taught.cells]), aside=aside)
