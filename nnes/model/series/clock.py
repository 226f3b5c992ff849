"""A series' regular steps. A step's position is its number, so that the step before is always at position - 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.time_units import DAY

THURSDAY = 3  # the weekday of 1 January 1970, counting from Monday
NOUNS = {
    "second": {"week": 7 * DAY, "day": DAY, "hour": 3600, "minute": 60, "second": 1},
    "month": {"year": 12, "quarter": 3, "month": 1},
    "year": {"year": 1},
    "number": {},
}


@dataclass(frozen=True)
class Clock:
    """Times are seconds since 1970, or the column's own numbers where the unit is "year" or "number"."""

    unit: str  # of the step: "second", "month", "year" or "number"
    step: float
    phase: float = 0.0  # the time of position 0; for months, its month since January 1970
    day: int = 1  # of the month; 31 stands for the last
    weekdays: tuple[int, ...] = ()  # those with readings, where the others are skipped
    slots: tuple[int, ...] = ()  # likewise, the steps of a day
    offset: float | None = None  # the latest offset from UTC, where steps follow UTC through changes of clock
    day_first: bool | None = None  # how the dates were written, if they showed it

    @property
    def is_dated(self) -> bool:
        return self.unit in ("second", "month")

    @property
    def per_day(self) -> int:
        """The steps in a day, skipped ones included; 0 unless they divide it."""
        count = DAY / self.step if self.unit == "second" else 0
        return round(count) if abs(count - round(count)) < 1e-6 else 0

    def positions(self, times: Array) -> tuple[Array, Array]:
        """Each time's nearest position, and whether it is on a skipped step. There it gets the next position."""
        counted = _months(times) if self.unit == "month" else times
        nearest = np.floor((counted - self.phase) / self.step + 0.5).astype(np.int64)
        if not len(self._open):
            return nearest, np.zeros(len(times), bool)
        weeks, places = np.divmod(nearest + THURSDAY * self.per_day, 7 * self.per_day)
        return weeks * len(self._open) + self._open.searchsorted(places), ~np.isin(places, self._open)

    def times(self, positions: Array) -> Array:
        if len(self._open):
            weeks, ranks = np.divmod(positions, len(self._open))
            positions = (7 * weeks - THURSDAY) * self.per_day + self._open[ranks]
        counted = self.phase + self.step * positions
        if self.unit != "month":
            return counted
        months = counted.astype(np.int64).astype("M8[M]")
        days = np.minimum(months.astype("M8[D]") + (self.day - 1), (months + 1).astype("M8[D]") - 1)
        return days.astype(float) * DAY

    def stamps(self, times: Array) -> Array:
        """Times as the user sees them: datetime64, as coarse as the steps allow, or numbers."""
        if not self.is_dated:
            return times.astype(np.int64) if not (self.step % 1 or self.phase % 1) else times.round(9)
        whole_days = self.unit == "month" or not (self.step % DAY or self.phase % DAY)
        unit = "D" if whole_days else "ms" if self.step % 1 else "s"
        return (times * 1000).round().astype(np.int64).astype("M8[ms]").astype(f"M8[{unit}]")

    def texts(self, times: Array, offsets: Array) -> list[str]:
        """Local times as ISO 8601 text, which reads back to the same positions."""
        texts = np.char.replace(self.stamps(times).astype(str), "T", " ").tolist() if len(times) else []
        if self.offset is None:
            return texts
        minutes = (offsets / 60).round().astype(int).tolist()
        zones = (f"{'-' if each < 0 else '+'}{abs(each) // 60:02}:{abs(each) % 60:02}" for each in minutes)
        return [text + zone for text, zone in zip(texts, zones, strict=True)]

    def span(self, steps: int) -> str:
        """A number of steps in words, such as "3 working days"."""
        size, noun = self._measure
        return f"{steps * size} {noun}{'s' * (steps * size != 1)}"

    @property
    def noun(self) -> str:
        """What one step is called."""
        size, noun = self._measure
        return noun if size == 1 else "step"

    @cached_property
    def _measure(self) -> tuple[int, str]:
        fitting = ((round(self.step / size), noun) for noun, size in NOUNS[self.unit].items() if not self.step % size)
        size, noun = next(fitting, (1, "step"))
        return size, f"working {noun}" if len(self._open) and noun != "step" else noun

    @cached_property
    def _open(self) -> Array:
        """The steps of a week that are not skipped, from Monday on; none where no step is."""
        if not (self.weekdays or self.slots):
            return np.empty(0, np.int64)
        days, slots = np.array(self.weekdays or range(7)), np.array(self.slots or range(self.per_day))
        return (days[:, None] * self.per_day + slots).ravel()


def calendar(part: str, times: Array) -> Array:
    """One part of some local times' dates. Hours, weekdays and months count from 0."""
    days = (times // DAY).astype(np.int64)
    if part == "hour":
        return times % DAY // 3600
    if part == "weekday":
        return (days + THURSDAY) % 7
    if part == "day_of_year":
        return (days.astype("M8[D]") - days.astype("M8[D]").astype("M8[Y]")).astype(int) + 1
    months = _months(times)
    if part == "month":
        return months % 12
    first, after = ((months + end).astype("M8[M]").astype("M8[D]") for end in (0, 1))
    return np.asarray(np.busday_count(first, after))  # working days


def year_before(times: Array) -> Array:
    """The same date and time, one year earlier."""
    months = _months(times).astype("M8[M]")
    return times - (months.astype("M8[s]") - (months - 12).astype("M8[s]")).astype(float)


def _months(times: Array) -> Array:
    return (times // DAY).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
