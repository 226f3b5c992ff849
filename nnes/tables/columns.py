"""A column's cells as numbers or as categories."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables.table import Table


@dataclass(frozen=True, eq=False)
class Numbers:
    name: str
    values: NDArray[np.float64]  # (rows,), NaN for a gap
    decimal: str = "."
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Categories:
    name: str
    labels: tuple[str, ...]
    codes: NDArray[np.int32]  # (rows,), -1 for a gap
    notes: tuple[str, ...] = ()


def type_column(table: Table, name: str, kind: str | None = None) -> Numbers | Categories:
    if kind != "category":
        values, unread = read_numbers(table, name)
        if not unread:
            return Numbers(name, values)
        if kind == "number":
            raise TableError(f"{table.place(min(unread))} of '{name}' is not a number.")
    labels = tuple(sorted(text for text in map(cells.spell, table.column(name).unique()) if not cells.is_gap(text)))
    return Categories(name, labels, read_codes(table, name, cells.Labels(labels))[0])


def looks_like_dates(categories: Categories) -> bool:
    return bool(pl.Series(categories.labels, dtype=pl.String).str.contains(r"^\d{4}-\d\d-\d\d").all())


def sort_keys(table: Table, name: str) -> NDArray[np.float64]:
    return read_numbers(table, name)[0]


def read_numbers(table: Table, name: str, decimal: str | None = None) -> tuple[NDArray[np.float64], dict[int, str]]:
    column = table.column(name)
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy(), {}
    values, unread = np.full(table.rows, np.nan), {}
    for row, text in enumerate(map(cells.spell, column)):
        try:
            values[row] = cells.parse_number(text, decimal)
        except ValueError:
            unread[row] = text
    return values, unread


def read_codes(table: Table, name: str, labels: cells.Labels) -> tuple[NDArray[np.int32], dict[int, str]]:
    texts = [cells.spell(cell) for cell in table.column(name)]
    found = [labels.find(text) for text in texts]
    unseen = {row: text for row, text in enumerate(texts) if found[row] is None and not cells.is_gap(text)}
    return np.array([-1 if code is None else code for code in found], dtype=np.int32), unseen
