"""A table's cells to an expert's facts. Columns match by name, and the expert's types decide how each is read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, excerpt
from nnes.errors import TableError, listing
from nnes.model.columns import LARGEST, UNKNOWN, Attribute, Column
from nnes.model.kinds.compound import UNKNOWN_CELL, Compound, columns_of
from nnes.tables.categories import read_codes
from nnes.tables.numbers import read_numbers
from nnes.tables.table import Table, distinct, texts_of


def match_columns(table: Table, columns: Sequence[Column], missing_ok: bool = False) -> list[str | None]:
    """The table's name for each column, or None where it lacks one and that is allowed."""
    if (names := [column.name for column in columns]) and set(names) <= set(table.names):
        return list(names)
    finder = Labels(table.names)
    found = [None if (index := finder.find(column.name)) is None else table.names[index] for column in columns]
    if not any(found):
        raise TableError(f"{table.origin} has none of the expected columns: {listing(names)}.")
    lacking = [each.name for each, name in zip(columns, found, strict=True) if name is None and not may_lack(each)]
    if lacking and not missing_ok:
        raise lacking_columns(table, lacking)
    return found


def lacking_columns(table: Table, names: Sequence[str]) -> TableError:
    return TableError(f"{table.origin} lacks {listing(names)}. Add it, or count it as unknown with `missing_ok=True`.")


def may_lack(column: Column) -> bool:
    """Whether a table may come without it. A table of new cases often has no date or description."""
    return isinstance(column, Compound) or (isinstance(column, Attribute) and column.origin != "cases")


def with_joined(table: Table, columns: Sequence[Column]) -> Table:
    """The table with one column in place of those that each list is spread over."""
    for column in (each for each in columns if isinstance(each, Compound) and each.spread):
        finder = Labels(table.names)
        names = [table.names[index] for name in column.spread if (index := finder.find(name)) is not None]
        if names and finder.find(column.name) is None:
            texts = (texts_of(table.column(name)).fill_null("").replace(UNKNOWN_CELL, "").to_list() for name in names)
            joined = pl.Series(column.name, list(map(column.joined, zip(*texts, strict=True))), pl.String)
            kept = [joined if each.name == names[0] else each for each in table.frame if each.name not in names[1:]]
            table = replace(table, frame=pl.DataFrame(kept))
    return table


class CompoundCells:
    """One compound column of a table. Each distinct cell is read once."""

    def __init__(self, table: Table, name: str | None, column: Compound) -> None:
        self.column, self.cells, self.codes = column, [UNKNOWN_CELL], np.zeros(table.rows, int)
        if name is not None:
            cells, self.codes = distinct(column.cells(table.column(name)))
            self.cells = cells.to_list()
        self.facts = column.encode(self.cells)  # (features, distinct cells)

    def notes(self) -> Iterator[tuple[Array, str, bool]]:
        """The rows of each note, its text, and whether it says that their cell was unusable."""
        column, by_note = self.column, defaultdict(list)
        voids = np.asarray(np.isnan(self.facts).all(axis=0)).tolist()
        for code, (cell, is_void) in enumerate(zip(self.cells, voids, strict=True)):
            if is_void and (fault := column.fault(cell)):
                by_note[f"{column.name} '{excerpt(cell)}' {fault}, so it counts as unknown.", True].append(code)
            for note in column.notes(cell):
                by_note[note, False].append(code)
        rows = np.split(self.codes.argsort(), np.bincount(self.codes).cumsum()) if by_note else []
        for (note, is_fault), codes in by_note.items():
            yield np.concatenate([rows[code] for code in codes]), note, is_fault


class Cells:
    """A table's cells, read as facts. A column that needs no change is not copied."""

    def __init__(self, table: Table, columns: Sequence[Column], missing_ok: bool = False) -> None:
        """`columns` may also be their features. Either way, the facts have a row for each feature."""
        columns = columns_of(columns)
        table = with_joined(table, columns)
        self.rows, self.compounds, read = table.rows, list[CompoundCells](), []
        for name, column in zip(match_columns(table, columns, missing_ok), columns, strict=True):
            if isinstance(column, Compound):
                self.compounds.append(own := CompoundCells(table, name, column))
                read += [(row[own.codes], dict[int, str](), not np.isnan(row).any()) for row in own.facts]
            else:
                read.append(
                    _read(table, None if isinstance(column, Attribute) and column.origin == "formula" else name, column)
                )
        self.by_column, rejected, complete = zip(*read, strict=True)
        self.rejected = dict(enumerate(rejected))  # the text of each unusable cell, by feature and row
        self.complete = all(complete)  # whether every fact is known

    @cached_property
    def facts(self) -> Array:
        """(features, rows)."""
        return np.array(self.by_column, float)

    def written(self, row: int) -> dict[str, str]:
        """One row's cells in the compound columns."""
        return {each.column.name: each.cells[each.codes[row]] for each in self.compounds}


def read_facts(table: Table, columns: Sequence[Column]) -> Array:
    return Cells(table, columns).facts


def read_column(table: Table, name: str, column: Column, out: Array) -> dict[int, str]:
    """Fill `out` (rows,) with one column's facts, and return its unusable cells."""
    out[:], rejected, _ = _read(table, name, column)
    return rejected


def _read(table: Table, name: str | None, column: Column) -> tuple[Array, dict[int, str], bool]:
    """One column's facts; the text of its unusable cells by row, which count as unknown; and whether all are known."""
    if name is None:
        return np.full(table.rows, UNKNOWN), {}, False
    if column.labels:
        codes, unseen = read_codes(table, name, column.finder)
        complete = codes.min(initial=0) >= 0
        return codes if complete else np.where(codes < 0, UNKNOWN, codes), unseen, complete
    floats = table.floats(name)
    numbers, rejected = read_numbers(table, name, column.notation) if floats is None else (floats, {})
    # One quick pass rules out gaps and huge numbers alike.
    if column.takes_numbers_as_given and np.vdot(numbers, numbers) <= LARGEST**2:
        return numbers, rejected, True
    huge = (abs(numbers) > LARGEST) & ~np.isin(numbers, column.notation.stand_ins)
    rejected |= {row: f"{numbers[row]:g}" for row in np.flatnonzero(huge).tolist()}
    facts = np.where(np.isnan(numbers), column.gap, column.meant(numbers))
    facts[list(rejected)] = UNKNOWN
    return facts, rejected, not np.isnan(facts).any()


def decoded(column: Column, facts: Array) -> pl.Series:
    """One column's facts as numbers or labels, with a null for each unknown one."""
    cells = pl.Series(facts, nan_to_null=True)
    return pl.Series(column.labels).gather(cells.cast(pl.UInt32)) if column.labels else cells
