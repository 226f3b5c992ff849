"""A table's cells to an expert's facts. Columns match by name, and the expert's types decide how each is read."""

from collections.abc import Sequence

import numpy as np

from nnes.cells import Labels
from nnes.encoding.columns import BLANK, LARGEST, UNKNOWN, Attribute, Column
from nnes.errors import TableError, listing
from nnes.network import Array
from nnes.tables.columns import read_codes, read_numbers
from nnes.tables.table import Table


def match_columns(table: Table, columns: Sequence[Column], missing_ok: bool = False) -> list[str | None]:
    """The table's name for each column, or None where it lacks one and that is allowed."""
    finder = Labels(table.names)
    found = [None if (index := finder.find(column.name)) is None else table.names[index] for column in columns]
    lacking = [column.name for column, name in zip(columns, found, strict=True) if name is None]
    if len(lacking) == len(columns):
        raise TableError(f"{table.origin} has none of the expected columns: {listing(lacking)}.")
    if lacking and not missing_ok:
        raise TableError(
            f"{table.origin} lacks {listing(lacking)}. Add what is missing, or count it as unknown with --missing-ok."
        )
    return found


def read_column(table: Table, name: str, column: Column, out: Array) -> dict[int, str]:
    """Fill `out` (rows,) with a column's facts. Returns the text of the unusable cells, by row; those are unknown."""
    if column.labels:
        codes, rejected = read_codes(table, name, column.finder)
        out[:] = codes
        out[codes < 0] = UNKNOWN
        return rejected
    out[:], rejected = read_numbers(table, name, column.decimal)
    if len(out) and not -LARGEST <= out.min() <= out.max() <= LARGEST:  # also true where there are gaps
        rejected = rejected | {row: f"{out[row]:g}" for row in np.flatnonzero(abs(out) > LARGEST).tolist()}
        if isinstance(column, Attribute) and column.blank:
            out[np.isnan(out)] = BLANK
        out[list(rejected)] = UNKNOWN
    return rejected


def read_facts(
    table: Table, columns: Sequence[Column], missing_ok: bool = False
) -> tuple[Array, dict[int, dict[int, str]]]:
    """Facts (columns, rows), and the unusable cells by column and row."""
    facts = np.empty((len(columns), table.rows))
    rejected = {}
    for index, name in enumerate(match_columns(table, columns, missing_ok)):
        if name is None:
            facts[index] = UNKNOWN
        else:
            rejected[index] = read_column(table, name, columns[index], facts[index])
    return facts, rejected
