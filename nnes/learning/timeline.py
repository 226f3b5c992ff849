"""Find the column that says when each case happened."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.model.time_units import DAY
from nnes.tables.dates import sort_keys
from nnes.tables.table import Table
from nnes.tables.times import date_readings
from nnes.tables.timestamps import parse_timestamp

TIME_NAME = re.compile(r"year|yr|date|time|season|period|month|jahr|datum|année|año|fecha", re.IGNORECASE)
# These date a person or a thing, and so describe a case rather than place it in time.
OTHER_EVENT = re.compile(r"birth|born|\bdob\b|buil[dt]|construct|made|manufact|model|found|renov|remod|expir", re.I)
COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\.0)?")
NUMBERED_TIMES = ((1800, 2100), (1800_01, 2100_12), (1800_01_01, 2100_12_31), (5e8, 4e9))  # the last is Unix time
YEAR_ALONE = re.compile(r"year|yr|jahr|année|año", re.IGNORECASE)
SHORT_YEARS = (40, 99)  # under 40, a "year" may well count the years of a course or a trial
DATED = 0.8  # the share of the rows that must have a date
FIRST_CELLS = 5  # enough to rule out a column of other text at once


@dataclass(frozen=True, eq=False)
class Timeline:
    column: str
    times: Array  # (cases,): rises with time; NaN where a case has no date


def find_timeline(table: Table, targets: tuple[str, ...]) -> Timeline | None:
    """Of several columns of dates or years, the one that the rows' order follows, or else the first."""
    found = [
        Timeline(name, times)
        for name in table.names
        if name not in targets and not OTHER_EVENT.search(name) and (times := _times(table, name)) is not None
        if np.isfinite(times).mean() >= DATED and np.nanmin(times) < np.nanmax(times)
    ]
    return max(found, key=lambda each: (round(_sortedness(each.times), 1), _levels(each) > 100), default=None)


def _levels(timeline: Timeline) -> int:
    return len(np.unique(timeline.times))


def _sortedness(times: Array) -> float:
    """From 0 for shuffled rows to 1 for rows that only rise, or only fall."""
    steps = np.sign(np.diff(times[np.isfinite(times)]))
    return float(abs(steps.sum()) / max(1, np.count_nonzero(steps)))


def _times(table: Table, name: str) -> Array | None:
    column = table.column(name)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.to_physical().cast(float).to_numpy()
    if not column.dtype.is_numeric() and _starts_with_dates(column):
        return _written_dates(table, name)
    if not (column.dtype.is_numeric() or column.dtype == pl.String):
        return None
    if not TIME_NAME.search(name) and not all(COMPACT_DATE.fullmatch(str(cell)) for cell in column.head(FIRST_CELLS)):
        return None
    numbers = column.cast(float, strict=False).to_numpy()
    known = numbers[np.isfinite(numbers)]
    spans = (*NUMBERED_TIMES, SHORT_YEARS) if YEAR_ALONE.fullmatch(name) else NUMBERED_TIMES
    fits = len(known) and any(low <= known.min() and known.max() <= high for low, high in spans)
    return numbers if fits else None


def _starts_with_dates(column: pl.Series) -> bool:
    """A time of day alone is no date: it comes round again."""
    texts = [str(cell) for cell in column.drop_nulls().head(FIRST_CELLS)]
    stamps = (parse_timestamp(text, day_first) for text in texts for day_first in (True, False))
    return any(stamp is not None and abs(stamp) > 2 * DAY for stamp in stamps)


def _written_dates(table: Table, name: str) -> Array:
    try:
        return sort_keys(table, name)
    except TableError:  # some cells are blank or mistyped, or the day and the month could be either way round
        return max((each.universal for each in date_readings(table, name).values()), key=_sortedness)
