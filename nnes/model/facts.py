"""A table's cells to an expert's facts. Columns match by name, and the expert's types decide how each is read."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError, listing
from nnes.model.columns import BLANK, LARGEST, UNKNOWN, Attribute, Column
from nnes.model.withheld import is_withheld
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
    """A table's cells for some columns. They are checked and joined into facts only when that is asked for."""

    def __init__(self, table: Table, columns: Sequence[Column], missing_ok: bool = False) -> None:
        self.columns, self.rows = columns, table.rows
        names = match_columns(table, columns, missing_ok)
        self.cells, self._unread = zip(*map(partial(_cells, table), names, columns), strict=True)

    @cached_property
    def checked(self) -> tuple[Array, dict[int, dict[int, str]]]:
        """Facts (columns, rows), and the text of the unusable cells, by column and row; those are unknown."""
        facts = np.empty((len(self.columns), self.rows))
        return facts, dict(enumerate(map(_check, self.columns, self.cells, self._unread, facts)))


def read_facts(table: Table, columns: Sequence[Column]) -> Array:
    return Cells(table, columns).checked[0]


def read_column(table: Table, name: str, column: Column, out: Array) -> dict[int, str]:
    """Fill `out` (rows,) with one column's facts, and return its unusable cells."""
    return _check(column, *_cells(table, name, column), out)


def _cells(table: Table, name: str | None, column: Column) -> tuple[Array, dict[int, str] | None]:
    """Numbers or labels' indices, uncopied where they can be, with NaN for a gap; and the texts that gave neither."""
    if name is None:
        return np.full(table.rows, UNKNOWN), None
    if column.labels:
        codes, unseen = read_codes(table, name, column.finder)
        if isinstance(column, Attribute) and is_withheld(column):
            codes[list(unseen)] = 0
            return np.where((codes < 0) & (not column.blank), UNKNOWN, 0), {}
        return np.where(codes < 0, UNKNOWN, codes) if codes.min(initial=0) < 0 else codes, unseen
    floats = table.floats(name)
    return read_numbers(table, name, column.decimal) if floats is None else (floats, {})


def _check(column: Column, cells: Array, unread: dict[int, str] | None, out: Array) -> dict[int, str]:
    out[:] = cells
    if column.labels or unread is None or -LARGEST <= out.min(initial=0) <= out.max(initial=0) <= LARGEST:
        return unread or {}
    rejected = unread | {row: f"{out[row]:g}" for row in np.flatnonzero(abs(out) > LARGEST).tolist()}
    if isinstance(column, Attribute) and column.blank:
        out[np.isnan(out)] = BLANK
    out[list(rejected)] = UNKNOWN
    return rejected
