"""Taught cases meet the stored ones: each is added, changes one, or was known already."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nnes.cells import Labels, glimpse
from nnes.errors import TableError, UsageError, choices
from nnes.learning.teaching_cases import Casebook, Offered
from nnes.network import Array

USUALLY = 0.8


@dataclass(frozen=True, eq=False)
class Merged:
    book: Casebook  # all the cases, the added ones last
    taught: Casebook  # the offered ones, with what their stored selves knew
    added: int
    changed: int
    notes: tuple[str, ...] = ()


def fingerprints(columns: Iterable[pl.Series | Array]) -> Array:
    """(cases,): equal for cases that are equal in all of the columns."""
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)}).hash_rows().to_numpy()


def unpaired(these: Array, those: Array) -> Array:
    """Which of `these` are left over when equal marks pair off, one to one."""
    order, those = np.argsort(these, kind="stable"), np.sort(those)
    marks, left = these[order], np.empty(len(these), bool)
    nth = np.arange(len(marks)) - np.searchsorted(marks, marks)
    left[order] = nth >= np.searchsorted(those, marks, "right") - np.searchsorted(those, marks)
    return left


def merge_by_facts(stored: Casebook, offered: Offered) -> Merged:
    """A new answer to the same facts corrects the old one. Another id or date makes it another case."""
    taught, identifier = offered.book, _identifier(stored, offered.book)
    old, new = (fingerprints([*book.facts, *(book.aside[name] for name in identifier)]) for book in (stored, taught))
    if offered.told:  # a person's later word corrects their earlier one
        taught = replace(taught, cells=taught.cells[:, _last_among(new, new)])
    source = _last_among(old, new)
    corrected = (source >= 0) & (stored.truth != taught.truth[:, source]).any(axis=0)
    if not offered.told:  # where equal facts have several answers, a table's row is just one more case
        corrected &= _settled(old, stored.truth) & _settled(new, taught.truth)[source]
    book = replace(stored, columns=taught.columns, cells=stored.cells.copy())
    book.truth[:, corrected] = taught.truth[:, source[corrected]]
    fresh = unpaired(fingerprints([new, *taught.truth]), fingerprints([old, *book.truth]))
    changed = ~fresh & np.isin(new, old[corrected])
    notes = _rival_notes(book, taught.take(np.flatnonzero(fresh)))
    return Merged(_joined(book, taught, fresh), taught, int(fresh.sum()), int(changed.sum()), notes)


def _identifier(stored: Casebook, taught: Casebook) -> list[str]:
    """The offered column, if any, that best tells the stored cases apart. One that is often blank holds remarks."""
    offered = [name for name, texts in taught.aside.items() if texts.count()]
    usual = [name for name in offered if stored.aside[name].count() >= USUALLY * len(stored)]
    return sorted(usual, key=lambda name: -stored.aside[name].n_unique())[:1]


def _rival_notes(stored: Casebook, added: Casebook) -> tuple[str, ...]:
    twins = _last_among(fingerprints(added.facts), fingerprints(stored.facts))
    rivals = np.sum((twins >= 0) & (added.truth != stored.truth[:, twins]).any(axis=0))
    note = f"In {rivals:,} of the added cases, stored facts have another answer. To correct by id, give --key COL."
    return (note,) if rivals else ()


def merge_by_key(stored: Casebook, offered: Offered, key: str) -> Merged:
    """A case with a stored key updates that case. What it leaves unknown stays as it was."""
    old, new = _keys(stored, offered, key)
    taught, at = offered.book, _last_among(new, old)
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
    return f"{offered.table.place(int(cases.argmax()))} of {glimpse(offered.table.origin)}"


def _updated_texts(stored: pl.Series, offered: Offered, name: str, at: Array) -> pl.Series:
    """A table's cell replaces the stored one even if it is blank. What was not offered at all stays."""
    given, kept = _aside(offered.book, name), stored.gather(pl.Series(at).replace(-1, None))
    return given if name in offered.book.aside and not offered.told else given.zip_with(given.is_not_null(), kept)


def _aside(book: Casebook, name: str) -> pl.Series:
    return book.aside[name] if name in book.aside else pl.repeat(None, len(book), dtype=pl.String, eager=True)


def _last_among(marks: Array, among: Array) -> Array:
    """For each mark, the index of its last equal, or -1."""
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among[order], marks, "right") - 1]
    return np.where(among[found] == marks, found, -1)


def _settled(marks: Array, truth: Array) -> Array:
    """(cases,): whether all the cases with its mark have one answer."""
    return ~np.isin(marks, marks[(truth != truth[:, _last_among(marks, marks)]).any(axis=0)])


def _joined(stored: Casebook, taught: Casebook, chosen: Array) -> Casebook:
    taught = taught.take(np.flatnonzero(chosen))
    aside = {name: pl.concat([texts, _aside(taught, name)]) for name, texts in stored.aside.items()}
    return replace(taught, cells=np.hstack([stored.cells, taught.cells]), aside=aside)
