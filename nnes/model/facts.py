"""A table's cells to an expert's facts. Columns match by name, and the expert's types decide how each is read."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError, listing
from nnes.model.columns import LARGEST, UNKNOWN, Column
from nnes.tables.columns import read_codes, read_numbers
from nnes.tables.table import Table


def match_columns(table: Table, columns: Sequence[Column], missing_ok: bool = False) -> list[str | None]:
    """The table's name for each column, or None where it lacks one and that is allowed."""
    if (names := [column.name for column in columns]) and set(names) <= set(table.names):
        return list(names)
    finder = Labels(table.names)
    found = [None if (index := finder.find(column.name)) is None else table.names[index] for column in columns]
    lacking = [column.name for column, name in zip(columns, found, strict=True) if name is None]
    if len(lacking) == len(columns):
        raise TableError(f"{table.origin} has none of the expected columns: {listing(lacking)}.")
    if lacking and not missing_ok:
        raise TableError(
            f"{table.origin} lacks {listing(lacking)}. Add it, or count it as unknown with `missing_ok=True`."
        )
    return found


class Cells:
    """A table's cells, read as facts. A column that needs no change is not copied."""

    def __init__(self, table: Table, columns: Sequence[Column], missing_ok: bool = False) -> None:
        self.rows, names = table.rows, match_columns(table, columns, missing_ok)
        self.by_column, rejected, complete = zip(*map(partial(_read, table), names, columns), strict=True)
        self.rejected = dict(enumerate(rejected))  # the text of each unusable cell, by column and row
        self.complete = all(complete)  # whether every fact is known

    @cached_property
    def facts(self) -> Array:
        """(columns, rows)."""
        return np.array(self.by_column, float)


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
