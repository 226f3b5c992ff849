"""A table's column of times, as numbers."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import excerpt, spell
from nnes.errors import TableError
from nnes.tables.numbers import parse_column
from nnes.tables.table import Table, distinct, texts_of
from nnes.tables.timestamps import parse_timestamp

ZONE = re.compile(r"(?<=\d:\d\d)((?:\.\d+)? ?(?:[ap]\.?m\.?)?) ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)$")
QUARTER = re.compile(r"(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4})")
COMPACT = re.compile(r"(1[5-9]\d\d|2[0-2]\d\d)(0[1-9]|1[0-2])([0-3]\d)?")
UNIX = re.compile(r"[5-9]\d{8}|[1-3]\d{9}")
ISO_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M")


class Times(NamedTuple):
    local: Array  # (rows,): seconds since 1970 on the local clock, or plain numbers; NaN where unreadable
    offsets: Array  # (rows,): seconds ahead of UTC; NaN where the cell does not say

    @property
    def universal(self) -> Array:
        """(rows,): the same in UTC, which rises with time even where the clocks change."""
        return self.local - np.nan_to_num(self.offsets)


def date_readings(table: Table, name: str) -> dict[bool | None, Times]:
    """The readings that fit the most cells, keyed by `day_first`, or by None where that makes no difference."""
    one, other = (_read_dates(table, name, day_first) for day_first in (True, False))
    if np.array_equal(one.local, other.local, equal_nan=True):
        return {None: one}
    fewest = min(np.isnan(each.local).sum() for each in (one, other))
    return {key: each for key, each in {True: one, False: other}.items() if np.isnan(each.local).sum() == fewest}


def ambiguity(table: Table, name: str, one: Times, other: Times) -> TableError:
    text = excerpt(spell(table.column(name)[int(np.argmax(abs(one.local - other.local) > 0))]))
    return TableError(
        f"In {name} of {table.origin}, '{text}' may have its day or its month first. Write the dates as year-month-day."
    )


def _read_dates(table: Table, name: str, day_first: bool) -> Times:
    """Besides written dates, it reads 2024-Q1, 202401, 20240131 and Unix time."""
    column = _with_iso_parsed(table.column(name))
    if column.dtype == pl.Date or column.dtype == pl.Datetime:
        zoned = column.dtype == pl.Datetime and getattr(column.dtype, "time_zone", None)
        local = _seconds(column.dt.replace_time_zone(None) if zoned else column)
        return Times(local, local - _seconds(column) if zoned else np.full(len(local), np.nan))
    different, rows = distinct(texts_of(column))
    both = np.array([_parsed(text.strip().lower(), day_first) for text in different], float).reshape(-1, 2)
    return Times(*both[rows].T)


def read_counts(table: Table, name: str) -> Times:
    """Times that are plain numbers, such as years."""
    return Times(parse_column(table, name).values, np.full(table.rows, np.nan))


def _seconds(column: pl.Series) -> Array:
    return column.dt.epoch("ms").cast(float).to_numpy() / 1000


def _with_iso_parsed(column: pl.Series) -> pl.Series:
    """Most long logs have one of these forms, which polars reads far faster."""
    if column.dtype == pl.String and column.str.contains(r"^[12]\d{3}-").all():
        for layout in ISO_FORMATS:
            with suppress(pl.exceptions.InvalidOperationError):
                return column.str.to_datetime(layout)
    return column


def _parsed(text: str, day_first: bool) -> tuple[float | None, float | None]:
    if UNIX.fullmatch(text):
        return float(text), None
    if match := COMPACT.fullmatch(text):
        text = "-".join(filter(None, match.groups()))
    elif match := QUARTER.fullmatch(text):
        text = f"{match[1] or match[4]}-{3 * int(match[2] or match[3]) - 2:02}"
    naive = ZONE.sub(r"\1", text)
    local = parse_timestamp(naive, day_first)
    universal = None if naive == text else parse_timestamp(text, day_first)
    return local, None if local is None or universal is None else local - universal
