"""A date, a time, or both. Its features are some of its season, its weekday, its hour and its year."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.arrays import Array
from nnes.cells import is_number_gap, tidy
from nnes.errors import listing
from nnes.model.columns import BLANK, UNKNOWN
from nnes.model.kinds.compound import UNKNOWN_CELL, Compound, Feature
from nnes.model.time_units import CYCLES, DAY, HOUR
from nnes.tables.timestamps import parse_timestamp

if TYPE_CHECKING:
    import polars as pl

# Two distances place a day in the year with no jump at its end. Each is to this share of a year after New Year.
SEASONS = {"days from 1 January": 0.0, "days from 1 April": 0.25}
PARTS = (*CYCLES, *SEASONS, "time of day", "year")
ZONE = re.compile(r"(?i)(?<=\d:\d\d)((?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?) ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)$")
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)$")
EPOCH = datetime(1970, 1, 1)


class Moments:
    """Some cells' dates and times. Every array is (cells,), and NaN where a cell lacks that part."""

    def __init__(self, seconds: Array, has_date: Array, has_time: Array) -> None:
        self.seconds, self.has_date, self.has_time = seconds, has_date & ~np.isnan(seconds), has_time

    def take(self, cells: Array) -> "Moments":
        return Moments(self.seconds[cells], self.has_date[cells], self.has_time[cells])

    def part(self, name: str) -> Array:
        """A part by its name as a feature. Months and weekdays count from 0."""
        if name in SEASONS:
            return np.round(365 * abs((self.year - SEASONS[name] + 0.5) % 1 - 0.5))
        if name in ("hour", "time of day"):
            hours = np.where(self.has_time, self.seconds % DAY / HOUR, np.nan)
            return np.floor(hours) if name == "hour" else np.floor(4 * hours) / 4
        if name == "year":
            return self.year
        numbers = {
            "month": self._days.astype("M8[M]").astype(int) % 12,
            "weekday": (self._days.astype(int) + 3) % 7,
            "day": (self._days - self._days.astype("M8[M]")).astype(int),
        }
        return np.where(self.has_date, numbers[name], np.nan)

    @cached_property
    def year(self) -> Array:
        """With the share of it that has passed."""
        years = self._days.astype("M8[Y]")
        start, end = (each.astype("M8[s]").astype(float) for each in (years, years + np.timedelta64(1, "Y")))
        return np.where(self.has_date, 1970 + years.astype(int) + (self.seconds - start) / (end - start), np.nan)

    @cached_property
    def _days(self) -> Array:
        return (np.nan_to_num(self.seconds) // DAY).astype(np.int64).astype("M8[D]")


def clock_seconds(cell: str, day_first: bool | None) -> float:
    """Seconds since 1970 on the writer's own clock, whatever its zone. NaN unless it can be read in just one way."""
    if ISO.fullmatch(cell) and "1500" < cell < "2300":  # a shortcut for the commonest form
        try:
            return (datetime.fromisoformat(cell) - EPOCH).total_seconds()
        except ValueError:
            return UNKNOWN
    found = _readings(cell, day_first)
    return found.pop() if len(found) == 1 else UNKNOWN


def _readings(cell: str, day_first: bool | None) -> set[float]:
    text = COMPACT.sub(r"\1-\2-\3", ZONE.sub(r"\1", tidy(cell)))
    found = (parse_timestamp(text, first) for first in ((True, False) if day_first is None else (day_first,)))
    return {each for each in found if each is not None}


@dataclass(frozen=True, eq=False, kw_only=True)
class Date(Compound):
    """It holds no date of any case. The range of its year is rounded, and so is the year itself."""

    KIND = "date"
    TAG = "date"

    day_first: bool | None = None  # None where the cases did not show it
    dated: bool = True  # whether the cases had dates
    timed: bool = False  # and times of day
    midnight: bool = False  # a date alone means its midnight, as a workbook writes it; otherwise its time is unknown
    born_by: int | None = None  # for a date of birth: a year of two digits is no later than this
    used: tuple[str, ...] = ()  # the parts that are features
    unseen: tuple[str, ...] = ()  # the months, weekdays and hours that no case had
    years: tuple[float, float] = (0, 0)  # the range in which the year can be trusted
    digits: int = 0  # the year's decimal places

    def __post_init__(self) -> None:
        known = set(self.used) <= set(PARTS) and 0 <= self.digits <= 9
        if not known or any(set(labels) <= set(self.unseen) for labels in CYCLES.values()):
            raise ValueError(f"the parts of {self.name} are not those of a date")

    def parts(self) -> Iterator[Feature]:
        ranges = {"time of day": (0, 24), "year": self.years} | dict.fromkeys(SEASONS, (0, 183))
        for name in self.used:
            low, high = map(float, ranges.get(name, (0, 0)))
            labels = (*self._seen(name), *[""] * self.blank) if name in CYCLES else ()
            typical = (low + high) / 2 * self.blank
            alone = name not in SEASONS
            yield Feature(name, labels, low, high, blank=self.blank, typical=typical, readable=True, changeable=alone)

    def moments(self, cells: Sequence[str]) -> Moments:
        seconds = np.array([clock_seconds(cell, self.day_first) for cell in cells], float)
        has_time = np.array([":" in cell for cell in cells], bool)
        has_date, has_time = ~(has_time & (abs(seconds) < 2 * DAY)), has_time | self.midnight
        moments = Moments(seconds, has_date, has_time)
        if self.born_by is None:
            return moments
        late = np.flatnonzero(moments.year >= self.born_by + 1).tolist()
        seconds[[index for index in late if not re.search(r"\d{4}", cells[index])]] -= 36_525 * DAY
        return Moments(seconds, has_date, has_time)

    def encode(self, cells: Sequence[str]) -> Array:
        return self.facts_of(self.moments(cells), cells)

    def facts_of(self, moments: Moments, cells: Sequence[str]) -> Array:
        facts = np.array([self._facts(name, moments.part(name)) for name in self.used]).reshape(
            len(self.used), len(cells)
        )
        if self.blank:
            blanks = [index for index in np.flatnonzero(np.isnan(moments.seconds)).tolist() if is_blank(cells[index])]
            facts[:, blanks] = [[len(each.labels) - 1 if each.labels else BLANK] for each in self.features]
        return facts

    def _facts(self, name: str, values: Array) -> Array:
        if name == "year":
            return np.floor(values * 10**self.digits) / 10**self.digits
        if name not in CYCLES:
            return values
        seen = self._seen(name)
        codes = [seen.index(label) if label in seen else UNKNOWN for label in CYCLES[name]]
        return np.array([*codes, UNKNOWN])[np.nan_to_num(values, nan=-1).astype(int)]

    def _seen(self, cycle: str) -> list[str]:
        return [label for label in CYCLES[cycle] if label not in self.unseen]

    @property
    def hint(self) -> str:
        date = {True: "31/12/2024", False: "12/31/2024", None: "2024-12-31"}[self.day_first]
        if not self.dated:
            return "a time, such as 14:30"
        return f"a date and time, such as {date} 14:30" if self.timed else f"a date, such as {date}"

    @property
    def summary(self) -> str:
        parts = dict.fromkeys("season" if name in SEASONS else name for name in self.used)
        return f"{self.hint}, for its {listing(parts)}"

    def fault(self, cell: str) -> str | None:
        if is_number_gap(cell) or len(found := _readings(cell, self.day_first)) == 1:
            return None
        if found:
            return "could have its day or its month first"
        if _readings(cell, None):
            return f"has its {'month' if self.day_first else 'day'} first, unlike the cases"
        return "is not a date" if self.dated else "is not a time"

    def notes(self, cell: str) -> list[str]:
        reads_time = "hour" in self.used or "time of day" in self.used
        if reads_time and not self.midnight and ":" not in cell and _readings(cell, self.day_first):
            return [f"{self.name} has no time of day, so that counts as unknown.", *self._unseen_notes(cell)]
        return self._unseen_notes(cell) if self.unseen else []

    def _unseen_notes(self, cell: str) -> list[str]:
        cycles = [name for name in CYCLES if name in self.used and len(self._seen(name)) < len(CYCLES[name])]
        places = {name: self.moments([cell]).part(name).item() for name in cycles}
        labels = {name: CYCLES[name][int(place)] for name, place in places.items() if place == place}
        return [
            f"In {self.name}, no case had the {name} {label}, so the {name} counts as unknown."
            for name, label in labels.items()
            if label in self.unseen
        ]

    def details(self, cell: str, pushes: Array, slopes: Array) -> dict[str, float]:
        details: dict[str, float] = {}
        for feature, fact, push in zip(self.features, self.facts(cell), pushes.tolist(), strict=True):
            name = "season" if feature.part in SEASONS else feature.part
            if name in CYCLES and fact == fact and (label := feature.spell(fact)):
                name = f"hour {label}" if name == "hour" else label
            details[name] = details.get(name, 0) + push
        return {name: push for name, push in details.items() if push}

    def normal(self, cell: str) -> str:
        seconds = clock_seconds(cell, self.day_first)
        lacks_time = self.timed and not self.midnight and ":" not in cell
        return tidy(cell) if np.isnan(seconds) else f"{seconds}{' alone' * lacks_time}"

    def cell(self, given: Any) -> str:
        if isinstance(given, np.datetime64):
            given = given.astype("M8[s]").item()
        if isinstance(given, datetime) and given == given and self.timed:
            return given.strftime("%Y-%m-%d %H:%M:%S")  # midnight is a time too
        return super().cell(given)

    def cells(self, column: "pl.Series") -> "pl.Series":
        import polars as pl  # late, because `ask` does without it

        if column.dtype == pl.Datetime:
            return column.dt.to_string("%Y-%m-%d %H:%M:%S" if self.timed else "%Y-%m-%d")
        return super().cells(column)


def is_blank(cell: str) -> bool:
    return is_number_gap(cell) and cell != UNKNOWN_CELL
