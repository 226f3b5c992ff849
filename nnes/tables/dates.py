"""Dates and times in their common spellings, for recognising such a column and for putting cases in order."""

import datetime
import functools
import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables.categories import Categories, categorise
from nnes.tables.numbers import parse_column
from nnes.tables.table import Table

SAMPLE = 100
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_TIME = re.compile(
    r"(?:^|[t ,]+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?$"
)
_WEEKDAY_OR_ORDINAL = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)\b| of\b|日$")


def looks_like_dates(categories: Categories) -> bool:
    sample = categories.labels[:: len(categories.labels) // SAMPLE + 1]
    dates = sum(_seconds(label, True) is not None or _seconds(label, False) is not None for label in sample)
    return dates > 0.8 * len(sample)


def sort_keys(table: Table, name: str) -> NDArray[np.float64]:
    """A number for each row that rises with the column's numbers, dates or times."""
    column = _with_iso_times_parsed(table.column(name))
    if column.dtype.is_temporal():
        keys = column.to_physical().cast(float).to_numpy()
    elif not looks_like_dates(categorise(table.take(range(min(table.rows, SAMPLE))), name)):
        keys = parse_column(table, name).values
    else:
        keys = _date_keys(table, categorise(table, name))
    for row in np.flatnonzero(np.isnan(keys))[:1].tolist():
        text = cells.excerpt(cells.spell(column[row]))
        fault = f"'{text}' is not a number or a date" if text else "the cell is blank"
        raise TableError(f"Cannot order by '{name}': on {table.place(row)}, {fault}. Correct it.")
    return keys


def _with_iso_times_parsed(column: pl.Series) -> pl.Series:
    """A long log's times are nearly always in this one form, which polars reads far faster."""
    if column.dtype != pl.String:
        return column
    times = column.str.replace("T", " ", literal=True).str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    return times if not times.has_nulls() and column.str.contains(r"^\d{4}").all() else column


def _date_keys(table: Table, dates: Categories) -> NDArray[np.float64]:
    day_first, month_first = (
        np.array([*(_seconds(label, order) for label in dates.labels), None], dtype=float) for order in (True, False)
    )
    misses = np.isnan(day_first).sum() - np.isnan(month_first).sum()
    if misses == 0 and not np.array_equal(day_first.argsort(stable=True), month_first.argsort(stable=True)):
        doubtful = dates.labels[int(np.argmax(np.abs(day_first - month_first) > 0))]
        raise TableError(
            f"Cannot order by '{dates.name}' in {table.origin}: '{doubtful}' may have its day or its month first. "
            "Write the dates as year-month-day."
        )
    return (month_first if misses > 0 else day_first)[dates.codes]


def _seconds(text: str, day_first: bool) -> float | None:
    text = text.strip().lower()
    time = _TIME.search(text)
    day = _day(text[: time.start()] if time else text, day_first) if not time or time.start() else 0
    if day is None or time is None:
        return day and day * 86_400.0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = time.groups()
    hour = int(hours) % 12 + (12 if half == "p" else 0) if half else int(hours)
    zone = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes or 0)) if sign else 0
    return ((day * 24 + hour) * 60 + int(minutes) - zone) * 60 + float(seconds or 0)


@functools.lru_cache(maxsize=1 << 16)
def _day(text: str, day_first: bool) -> int | None:
    parts = re.split(r"[-/., 年月]+", _WEEKDAY_OR_ORDINAL.sub("", text).rstrip(".月"))
    try:
        year, month, day = _ordered(
            parts, day_first or text.count(".") > 1
        )  # no country puts the month first with dots
        if len(year) not in (2, 4) or (len(parts) == 2 and "." in text and parts[0].isdecimal()):
            return None
        century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
        date = datetime.date(century + int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return date.toordinal() if 1500 < date.year < 2300 else None


def _ordered(parts: list[str], day_first: bool) -> tuple[str, str, str]:
    """Year, month and day. Raises ValueError for too few or too many parts."""
    named = [(part, number) for part in parts for number, month in enumerate(_MONTHS, 1) if month.startswith(part)]
    if named and len(named[0][0]) > 2:
        rest = [part for part in parts if part != named[0][0]]
        day, year = ["1", *rest] if len(rest) == 1 else rest[::-1] if rest and len(rest[0]) == 4 else rest
        return year, str(named[0][1]), day
    if len(parts) == 2:
        year, month = sorted(parts, key=len, reverse=True)
        return year if len(year) == 4 else "", month, "1"
    first, second, last = parts
    return (first, second, last) if len(first) == 4 else (last, second, first) if day_first else (last, first, second)
