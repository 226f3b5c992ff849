"""A column's cells as dates or times, and the order of its rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables.categories import Categories, categorise
from nnes.tables.numbers import parse_column
from nnes.tables.table import Table
from nnes.tables.timestamps import parse_timestamp

SAMPLE = 100


def looks_like_dates(categories: Categories) -> bool:
    sample = categories.labels[:: len(categories.labels) // SAMPLE + 1]
    dates = sum(any(parse_timestamp(label, first) is not None for first in (True, False)) for label in sample)
    return dates > 0.8 * len(sample)


def date_readings(dates: Categories) -> dict[bool, NDArray[np.float64]]:
    """Timestamps (rows,), NaN where unread, keyed by `day_first`. Has both keys only if both fit equally well."""
    labels = (*dates.labels, "")  # a gap's code is -1
    both = {first: np.array([parse_timestamp(label, first) for label in labels], float) for first in (True, False)}
    fewest = min(np.isnan(times).sum() for times in both.values())
    return {first: times[dates.codes] for first, times in both.items() if np.isnan(times).sum() == fewest}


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
    keys, *others = date_readings(dates).values()
    if others and not np.array_equal(keys.argsort(stable=True), others[0].argsort(stable=True)):
        ambiguous = dates.labels[dates.codes[np.argmax(np.abs(keys - others[0]) > 0)]]
        raise TableError(
            f"Cannot order by '{dates.name}' in {table.origin}: '{ambiguous}' may have its day or its month first. "
            "Write the dates as year-month-day."
        )
    return keys
