"""Read stored and taught cases by an expert's columns. A fact may be unknown, and a label may be new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, excerpt, is_gap, spell, tidy
from nnes.errors import FactError, TableError, choices, listing
from nnes.expert import Expert
from nnes.learning.cases import TypedCases, Verbatim, typed_columns
from nnes.model.columns import UNKNOWN, Attribute, Column
from nnes.model.facts import may_lack, read_column, with_joined
from nnes.model.kinds.compound import Compound
from nnes.tables.frames import from_memory
from nnes.tables.table import Table, texts_of

NOT_ASKED = "?"
LIKENESS = 0.6  # from which a new name is taken for a misspelt one
INLINE = "taught cases"  # the origin of cases that are given as dicts, or on the command line


@dataclass(frozen=True, eq=False)
class Batch:
    """The cases to teach."""

    cases: TypedCases
    table: Table  # the same rows as they came, for naming their places in messages
    manual: bool  # inline in, or logged by `consult`; there ? means unknown rather than blank
    notes: list[str]


def stored_cases(expert: Expert) -> TypedCases:
    """A declared fact is among the columns, though the cases may not have it. A formula is not."""
    columns = (*(each for each in expert.attributes if each.origin != "formula"), *expert.targets)
    header = _header(expert, expert.record.origin)
    if not (expert.has_network or expert.record.rows):
        return TypedCases(columns, np.empty((len(columns), 0)), {}, header)
    cases = expert.require_cases("Teaching")
    table, filled = cases.table(), cases.filled()
    typed, cells = typed_columns(table, columns)
    for column, row in zip(typed, cells, strict=True):
        row[filled.get(column.name, [])] = UNKNOWN
    return TypedCases(typed, cells, {name: _texts(table, name) for name in expert.record.ignored}, header)


def read_batch(expert: Expert, stored: TypedCases, cases: Any, keyed: bool) -> Batch:
    inline = isinstance(cases, list | tuple) and all(isinstance(case, Mapping) for case in cases)
    cases = [_with_cells(expert, case) for case in cases] if inline else cases
    table = _inline_table(cases) if inline else with_joined(expert.read(cases), expert.attributes)
    finder = Labels(table.names)
    names = {name: table.names[at] for name in stored.header.names if (at := finder.find(name)) is not None}
    manual = inline or _is_log(expert, table)
    notes, new = list(table.notes), _new_columns(expert, table, names, inline)
    _check_columns(expert, table, names, inline, keyed)
    known = stored.columns
    cells = np.full((len(known), table.rows), UNKNOWN)
    given = dict(zip(table.names, _by_column(cases).values(), strict=True)) if inline else {}
    columns = list(known)
    for index, column in enumerate(known):
        name = names.get(column.name)
        if name in given and column.is_number:  # one by one, as `ask` reads them: no cell affects how another is read
            cells[index] = [UNKNOWN if spell(each) == NOT_ASKED else column.parse(each) for each in given[name]]
        elif name is not None and isinstance(column, Verbatim):
            columns[index] = _read_verbatim(table, name, column, cells[index], manual)
        elif name is not None:
            columns[index] = _read(table, name, column, cells[index], manual)
    notes += [note for was, now in zip(known, columns, strict=True) for note in _label_notes(was, now)]
    aside = {name: _texts(table, names[name], manual) for name in expert.record.ignored if name in names}
    aside |= {name: _texts(table, name, manual) for name in new}
    origin = " + ".join([*(each for each in origins(expert) if each != table.origin), table.origin])
    taught = TypedCases(tuple(columns), cells, aside, _header(expert, origin, new))
    return _solved(Batch(taught, table, manual, notes), keyed)


def origins(expert: Expert) -> list[str]:
    """The tables that its cases came from, the latest last."""
    return expert.record.origin.split(" + ") if expert.record.rows else []


def _header(expert: Expert, origin: str, new: Sequence[str] = ()) -> Table:
    declared = (each.name for each in expert.attributes if each.origin == "declared")
    names = list(dict.fromkeys([*expert.record.columns, *declared, *new]))
    return Table(pl.DataFrame(schema=names), origin, headerless=expert.record.headerless, unit="case")


def _by_column(cases: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    names = dict.fromkeys(name for case in cases for name in case)
    return {name: [case.get(name) for case in cases] for name in names}


def _with_cells(expert: Expert, case: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """A list or a date may be given in any way that `ask` takes it."""
    plain = {name: case[name] for name in case if not isinstance(expert.layout.find(str(name)), Compound)}
    return plain | expert.layout.cells({str(name): value for name, value in case.items()})


def _inline_table(cases: Sequence[Mapping[Any, Any]]) -> Table:
    """As in `ask`, None is unknown and "" is blank."""
    given = _by_column(cases)
    texts = {name: [each if each == "" else spell(each) or NOT_ASKED for each in given[name]] for name in given}
    return from_memory(texts, INLINE)


def _is_answered(expert: Expert, table: Table) -> bool:
    """Whether `predict` or `consult` wrote it."""
    return f"{expert.targets[0].name}_predicted" in set(table.names) - set(expert.record.columns)


def _is_log(expert: Expert, table: Table) -> bool:
    """Whether it is a consultation log. That has a time column, which the output of `predict` lacks."""
    extra = set(table.names) - set(expert.record.columns)
    return _is_answered(expert, table) and any(name.startswith("time") for name in extra)


def _check_columns(expert: Expert, table: Table, names: Mapping[str, str], inline: bool, keyed: bool) -> None:
    if lacking := [target.name for target in expert.targets if target.name not in names]:
        fix = f"Add {lacking[0]}=..." if inline else f"Add a column {lacking[0]} to {table.origin}."
        raise TableError(f"Teaching needs the right answer for {listing(lacking)}. {fix}")
    lacking = [each.name for each in expert.attributes if each.name not in names and not may_lack(each)]
    if lacking and not (inline or keyed):
        raise TableError(f"{table.origin} lacks {listing(lacking)}. Add what is missing, with ? where it is unknown.")


def _new_columns(expert: Expert, table: Table, names: Mapping[str, str], inline: bool) -> list[str]:
    """A typed name that is much like a known one is taken for a slip. A formula's own column is worked out afresh."""
    formulas, matched = Labels(expert.written.formulas), set(names.values())
    if _is_answered(expert, table):
        return []
    new = [name for name in table.names if name not in matched and formulas.find(name) is None]
    known = [each.name for each in (*expert.attributes, *expert.targets)] + list(expert.record.ignored)
    for name in new if inline else ():
        lacking = [each.casefold() for each in known if each not in names]
        if get_close_matches(name.casefold(), lacking, cutoff=LIKENESS):
            fix = "To add a column of that name, teach a table that has it."
            raise FactError(f"There is no column '{name}'. {choices(name, known)} {fix}")
    return new


def _texts(table: Table, name: str, manual: bool = False) -> pl.Series:
    return texts_of(table.column(name)).replace(["", NOT_ASKED] if manual else [""], None)


def _read(table: Table, name: str, column: Column, out: Array, manual: bool) -> Column:
    """Fill `out` with a column's cells. Returns the column, with any labels that are new."""
    rejected = read_column(table, name, column, out)
    if rejected and column.is_number:
        row = min(rejected)
        where = f"{table.origin}, {table.place(row)}: "
        raise TableError(f"{where}{name} needs a number, not '{excerpt(rejected[row])}'. Correct it, or give ?.")
    new = dict.fromkeys(tidy(text) for text in rejected.values() if not is_gap(text))
    if new:
        column = replace(column, labels=(*column.labels, *new))
        if isinstance(column, Attribute):  # nobody has given the new values a place in the order
            column = replace(column, ordered=False)
        read_column(table, name, column, out)
    if manual:  # otherwise ? is a blank, as it was to `learn`
        out[(texts_of(table.column(name)) == NOT_ASKED).fill_null(False).to_numpy()] = UNKNOWN
    return column


def _read_verbatim(table: Table, name: str, column: Verbatim, out: Array, manual: bool) -> Column:
    extended, out[:] = column.extended(table.column(name))
    for code, cell in enumerate(extended.labels[len(column.labels) :], len(column.labels)):
        if fault := column.source.fault(cell):
            where = f"{table.origin}, {table.place(int(np.argmax(out == code)))}"
            raise TableError(f"{where}: {name} needs {column.source.hint}. '{excerpt(cell)}' {fault}.")
    if manual:
        out[out == extended.finder.find(NOT_ASKED)] = UNKNOWN
    return extended


def _label_notes(was: Column, now: Column) -> list[str]:
    """Point out each new label, since it may be a typing mistake."""
    new = () if isinstance(was, Verbatim) else now.labels[len(was.labels) :]
    return [f"New for {was.name}: {listing(new)}. It had only {listing(was.labels, most=8)}."] if new else []


def _solved(batch: Batch, keyed: bool) -> Batch:
    """Without the cases that have no answer, or no facts."""
    cases, table = batch.cases, batch.table
    usable = ~np.isnan(cases.truth).any(axis=0) & (keyed | ~np.isnan(cases.facts).all(axis=0))
    answer = listing(column.name for column in cases.targets)
    if not usable.any():
        raise TableError(f"There is nothing to teach in {table.origin}: a case needs some facts, and its {answer}.")
    if usable.all():
        return batch
    first, kept = table.place(int(usable.argmin())), np.flatnonzero(usable)
    note = f"Left out {table.rows - len(kept):,} of {table.rows:,} rows, with no {answer} or no facts, from {first}."
    return Batch(cases.take(kept), table.take(kept), batch.manual, [*batch.notes, note])
