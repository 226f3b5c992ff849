"""Stored and taught cases in one form, in which a fact can be unknown and a label can be new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, excerpt, is_gap, spell, tidy
from nnes.errors import FactError, TableError, choices, listing
from nnes.expert import Expert
from nnes.model.columns import UNKNOWN, Column
from nnes.model.facts import read_column, read_facts
from nnes.tables.frames import from_memory
from nnes.tables.table import Table, texts_of

NOT_ASKED = "?"
TYPED = "taught cases"  # the origin of those that came from no file


@dataclass(frozen=True, eq=False)
class Casebook:
    columns: tuple[Column, ...]  # the attributes, then the targets
    targets: int
    cells: Array  # (columns, cases), as facts are: NaN where unknown
    aside: Mapping[str, pl.Series]  # the text of the columns that were set aside

    def __len__(self) -> int:
        return self.cells.shape[1]

    @property
    def facts(self) -> Array:
        return self.cells[: -self.targets]

    @property
    def truth(self) -> Array:
        return self.cells[-self.targets :]

    def take(self, cases: Array) -> "Casebook":
        aside = {name: texts.gather(cases) for name, texts in self.aside.items()}
        return replace(self, cells=self.cells[:, cases], aside=aside)


@dataclass(frozen=True, eq=False)
class Offered:
    """Cases to teach. Told ones come from a person, one at a time; the others are rows of a table."""

    book: Casebook
    table: Table
    told: bool
    notes: list[str]


def stored_cases(expert: Expert) -> Casebook:
    cases, columns = expert.require_cases("Teaching"), (*expert.attributes, *expert.targets)
    table, filled = cases.table(), cases.filled()
    cells = read_facts(table, columns)
    for column, row in zip(columns, cells, strict=True):
        row[filled.get(column.name, [])] = UNKNOWN
    aside = {name: _texts(table, name) for name in expert.record.ignored}
    return Casebook(columns, len(expert.targets), cells, aside)


def offered_cases(expert: Expert, cases: Any, keyed: bool) -> Offered:
    typed = isinstance(cases, list | tuple) and all(isinstance(case, Mapping) for case in cases)
    table = _typed_table(cases) if typed else expert.read(cases)
    finder = Labels(table.names)
    theirs = {name: table.names[at] for name in expert.record.columns if (at := finder.find(name)) is not None}
    told = typed or _is_log(expert, table)
    notes = [*table.notes, *_check_columns(expert, table, theirs, typed, keyed)]
    known: list[Column] = [*expert.attributes, *expert.targets]
    cells = np.full((len(known), table.rows), UNKNOWN)
    said = dict(zip(table.names, _by_column(cases).values(), strict=True)) if typed else {}
    columns = list(known)
    for index, column in enumerate(known):
        name = theirs.get(column.name)
        if name in said and column.is_number:  # one by one, as `ask` reads them: no cell affects how another is read
            cells[index] = [UNKNOWN if spell(each) == NOT_ASKED else column.parse(each) for each in said[name]]
        elif name is not None:
            columns[index] = _read(table, name, column, cells[index], told)
    notes += [note for was, now in zip(known, columns, strict=True) for note in _label_notes(was, now)]
    aside = {name: _texts(table, theirs[name], told) for name in expert.record.ignored if name in theirs}
    return _solved(Offered(Casebook(tuple(columns), len(expert.targets), cells, aside), table, told, notes), keyed)


def _by_column(cases: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    names = dict.fromkeys(name for case in cases for name in case)
    return {name: [case.get(name) for case in cases] for name in names}


def _typed_table(cases: Sequence[Mapping[Any, Any]]) -> Table:
    """As in `ask`, None is unknown and "" is blank."""
    said = _by_column(cases)
    texts = {name: [each if each == "" else spell(each) or NOT_ASKED for each in said[name]] for name in said}
    return from_memory(texts, TYPED)


def _is_answered(expert: Expert, table: Table) -> bool:
    return f"{expert.targets[0].name}_predicted" in set(table.names) - set(expert.record.columns)


def _is_log(expert: Expert, table: Table) -> bool:
    """Whether `consult` wrote it. What `predict` writes has no time of its own."""
    extra = set(table.names) - set(expert.record.columns)
    return _is_answered(expert, table) and any(name.startswith("time") for name in extra)


def _check_columns(expert: Expert, table: Table, theirs: Mapping[str, str], typed: bool, keyed: bool) -> list[str]:
    matched = set(theirs.values())
    strays = [] if _is_answered(expert, table) else [name for name in table.names if name not in matched]
    if strays and typed:
        raise FactError(f"There is no column '{strays[0]}'. {choices(strays[0], expert.record.columns)}")
    if lacking := [target.name for target in expert.targets if target.name not in theirs]:
        fix = f"Add {lacking[0]}=..." if typed else f"Add a column {lacking[0]} to {table.origin}."
        raise TableError(f"Teaching needs the right answer for {listing(lacking)}. {fix}")
    if (lacking := [each.name for each in expert.attributes if each.name not in theirs]) and not (typed or keyed):
        raise TableError(f"{table.origin} lacks {listing(lacking)}. Add what is missing, with ? where it is unknown.")
    return [f"Left out {listing(strays)}: teaching cannot add a column, but `learn` can."] if strays else []


def _texts(table: Table, name: str, told: bool = False) -> pl.Series:
    return texts_of(table.column(name)).replace(["", NOT_ASKED] if told else [""], None)


def _read(table: Table, name: str, column: Column, out: Array, told: bool) -> Column:
    """Fill `out` with a column's cells. Returns the column, with any labels that are new."""
    rejected = read_column(table, name, column, out)
    if rejected and column.is_number:
        row = min(rejected)
        where = f"{table.origin}, {table.place(row)}: "
        raise TableError(f"{where}{name} needs a number, not '{excerpt(rejected[row])}'. Correct it, or give ?.")
    fresh = dict.fromkeys(tidy(text) for text in rejected.values() if not is_gap(text))
    if fresh:
        column = replace(column, labels=(*column.labels, *fresh))
        read_column(table, name, column, out)
    if told:  # in a table, ? is a blank wherever it was one to `learn`
        out[(texts_of(table.column(name)) == NOT_ASKED).fill_null(False).to_numpy()] = UNKNOWN
    return column


def _label_notes(was: Column, now: Column) -> list[str]:
    """A slip of the keys would make a new label too, so each is pointed out."""
    fresh = now.labels[len(was.labels) :]
    return [f"New for {was.name}: {listing(fresh)}. It had only {listing(was.labels, most=8)}."] if fresh else []


def _solved(offered: Offered, keyed: bool) -> Offered:
    """Without the cases that have no answer, or no facts."""
    book, table = offered.book, offered.table
    usable = ~np.isnan(book.truth).any(axis=0) & (keyed | ~np.isnan(book.facts).all(axis=0))
    answer = listing(column.name for column in book.columns[-book.targets :])
    if not usable.any():
        raise TableError(f"There is nothing to teach in {table.origin}: a case needs some facts, and its {answer}.")
    if usable.all():
        return offered
    first, kept = table.place(int(usable.argmin())), np.flatnonzero(usable)
    note = f"Left out {table.rows - len(kept):,} of {table.rows:,} rows, with no {answer} or no facts, from {first}."
    return Offered(book.take(kept), table.take(kept), offered.told, [*offered.notes, note])
