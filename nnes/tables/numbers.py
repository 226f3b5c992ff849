"""A column's cells as numbers. polars casts the plain ones, and each distinct leftover is parsed once."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes.tables.conventions import notation_of
from nnes.tables.marks import Marks
from nnes.tables.notation import Notation
from nnes.tables.table import Indices, Table, cast, distinct, texts_of

SAMPLE = 1_000
_POINT_OR_THOUSANDS = r"^\D*[1-9]\d{0,2}\.\d{3}(?:\D|$)"


@dataclass
class Parsed:
    values: NDArray[np.float64]  # (rows,), NaN for a gap or an unreadable cell
    decimal: str | None = None  # the mark that settles a cell such as 1,234, if anything showed it
    notation: Notation = field(default_factory=Notation)  # by which the leftovers were read
    unread: dict[int, str] = field(default_factory=dict)  # by row
    leftovers: list[str] = field(default_factory=list)  # the different texts that were not plain numbers


def read_numbers(
    table: Table, name: str, learned: Notation | None = None
) -> tuple[NDArray[np.float64], dict[int, str]]:
    """Values, with NaN for gaps and unreadable cells, and the unreadable texts by row. The array may be read-only.

    `learned` is the notation that the expert learned from. Its decimal mark settles only what this table does not.
    """
    parsed = parse_column(table, name, learned)
    return parsed.values, parsed.unread


def parse_column(table: Table, name: str, learned: Notation | None = None) -> Parsed:
    """With no `learned` notation, the column's own cells and name show what it is."""
    if (floats := table.floats(name)) is not None:
        return _finite(floats)
    column = table.column(name)
    if column.dtype == pl.Boolean:
        return Parsed(column.cast(pl.Float64).to_numpy())
    return _parse_texts(texts_of(column), table, name, learned)


def _finite(values: NDArray[np.float64]) -> Parsed:
    infinite = np.isinf(values)
    if not infinite.any():
        return Parsed(values)
    unread = {row: str(values[row]) for row in np.flatnonzero(infinite).tolist()}
    return Parsed(np.where(infinite, np.nan, values), unread=unread)


def _parse_texts(texts: pl.Series, table: Table, name: str, notation: Notation | None) -> Parsed:
    parsed, learned = Parsed(cast(texts, pl.Float64()).to_numpy()), notation.decimal if notation else None
    left = ~np.isfinite(parsed.values)
    if texts.has_nulls():
        left &= texts.is_not_null().to_numpy()
    shown = table.decimal or (None if notation else _mark_by_size(texts, parsed.values, left))
    if not (left.any() or shown == "," or _may_use_commas(table, learned)):
        return parsed
    parsed.decimal = shown or _decimal_mark(texts, texts.filter(left), table, learned)
    if parsed.decimal == ",":
        left |= texts.str.contains(_POINT_OR_THOUSANDS).fill_null(False).to_numpy()
    parsed.values = parsed.values.copy()
    rows = _cast_simple(parsed, texts, np.flatnonzero(left))
    different, indices = distinct(texts.gather(rows))
    parsed.leftovers = different.to_list()
    parsed.notation = notation or notation_of(name, texts.gather(rows), parsed.values, table.column(name).dtype)
    _parse_leftovers(parsed, rows, different, indices)
    return parsed


def _mark_by_size(texts: pl.Series, plain: NDArray[np.float64], left: NDArray[np.bool_]) -> str | None:
    """The decimal mark, where the sizes of the numbers show that the other mark separates thousands."""
    head = abs(plain[:SAMPLE])
    if not left.any() and (
        (head >= 1000).any() or ((head > 0) & (head < 1)).any() or not (plain > np.floor(plain)).any()
    ):
        return None  # a quick way out for most plain columns
    marks = Marks(texts)
    return "," if marks.continue_hundreds(".") else "." if left.any() and marks.continue_hundreds(",") else None


def _may_use_commas(table: Table, learned: str | None) -> bool:
    if table.decimal:
        return table.decimal == ","
    return learned == "," or (table.marks.has_thousands_points if table.plain_points else "," in table.marks.decimals)


def _decimal_mark(texts: pl.Series, left: pl.Series, table: Table, learned: str | None) -> str | None:
    """The mark that the column's own cells prove, else the one that the other columns prove, else the expert's."""
    odd = left.filter(left.str.contains("[.,]"))
    if odd.is_empty() and not _may_use_commas(table, learned):
        return learned
    own = Marks(odd).decimals | Marks(texts).decimals
    shown = own or table.marks.decimals
    mark = next(iter(shown)) if len(shown) == 1 else None if own else learned
    if mark != "," or learned == ",":
        return mark
    # Reading 1.234 as over a thousand needs more evidence than one stray comma.
    implied = "." not in table.marks.decimals and (table.marks.has_thousands_points or not table.plain_points)
    proven = implied or odd.str.contains(r"\d\.\d{3}[.,]\d").any()
    return mark if proven or not texts.str.contains(_POINT_OR_THOUSANDS).any() else None


def _cast_simple(parsed: Parsed, texts: pl.Series, rows: Indices) -> Indices:
    """Cast the cells that only have spaces round them or a decimal comma, and return the rows still left."""
    simple = texts.gather(rows).str.strip_chars()
    if parsed.decimal == ",":
        simple = simple.str.replace(".", "!", literal=True).str.replace(",", ".", literal=True)
    parsed.values[rows] = cast(simple, pl.Float64()).to_numpy()
    return rows[~np.isfinite(parsed.values[rows])]


def _parse_leftovers(parsed: Parsed, rows: Indices, different: pl.Series, indices: Indices) -> None:
    values = np.full(len(different), np.nan)
    unread = np.zeros(len(different), dtype=bool)
    for index, text in enumerate(parsed.leftovers):
        try:
            values[index] = parsed.notation.read(text, parsed.decimal)
        except ValueError:
            unread[index] = True
    parsed.values[rows] = values[indices]
    bad = unread[indices]
    parsed.unread = dict(zip(rows[bad].tolist(), different.gather(indices[bad]).to_list(), strict=True))
