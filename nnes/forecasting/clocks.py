"""Work out a series' steps from its times, and its seasons from its steps."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.model.series.clock import THURSDAY, Clock
from nnes.model.time_units import DAY
from nnes.tables.times import Times

MONTH = 365.25 / 12 * DAY
ROUND_STEPS = np.array(
    [1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800]
    + [hours * 3600 for hours in (1, 2, 3, 4, 6, 8, 12, 24, 48, 168, 336)]
)
SKIPPED = 0.1  # a weekday or a time of day is skipped if it has under this share of the busiest one's readings
FEWEST_REPEATS = 4  # readings on the busiest one, before any is taken to be skipped
LONGEST_SEASON = 400  # steps, where it has to be found from the values
SEASONAL = 0.3  # the least autocorrelation of the changes that shows a season


def find_clock(times: Times, codes: Array, unit: str) -> Clock:
    """`unit` is "second" for dates, else "year" or "number". Some series must have two different times."""
    local, zoned = times.local, not np.isnan(times.offsets).any()
    gaps = _gaps(local, codes)
    if unit != "second":
        return _in_phase(Clock(unit, _usual(gaps)), local)
    if months := _months_apart(gaps):
        return _monthly(local, months)
    clock = _with_skips(_in_phase(Clock(unit, _round_step(gaps)), local), local)
    if zoned and clock.step < DAY and not (clock.weekdays or clock.slots):
        return _in_phase(replace(clock, offset=float(times.offsets[local.argmax()])), local - times.offsets)
    return clock


def regularity(clock: Clock, times: Times, codes: Array) -> float:
    """The share of the readings that come one step after another."""
    gaps = _gaps(clock.positions(times.local)[0], codes)
    return float(np.mean(gaps == 1)) if len(gaps) else 0.0


def can_be_timed(times: Times, codes: Array) -> bool:
    return bool(len(_gaps(times.local, codes)))


def natural_seasons(clock: Clock) -> list[int]:
    """The cycles that the calendar gives, in steps and shortest first. A year of days is left to its own lags."""
    if clock.unit == "month":
        found = [12 / clock.step]
    elif clock.per_day:
        day = len(clock.slots) or clock.per_day
        found = [day, day * (len(clock.weekdays) or 7)]
    else:
        found = [364 * DAY / clock.step] * (clock.unit == "second")
    return [round(each) for each in found if each > 1 and not each % 1]


def found_seasons(values: Array) -> list[int]:
    """The shortest lag at which the changes of evenly spaced values clearly repeat, if any."""
    changes = np.diff(values[-20 * LONGEST_SEASON :])
    changes = changes - changes.mean()
    lags = np.arange(1, min(LONGEST_SEASON, len(changes) // 3) + 2)
    scores = np.array([changes[lag:] @ changes[:-lag] for lag in lags]) / (changes @ changes or 1)
    peaks = 1 + np.flatnonzero((scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:]))
    least = max(SEASONAL, 4 / np.sqrt(len(changes)), 0.9 * scores[peaks].max(initial=0))
    return lags[peaks[scores[peaks] >= least]][:1].tolist()


def _gaps(times: Array, codes: Array) -> Array:
    """From each time of a series to its next."""
    order = np.lexsort((times, codes))
    gaps = np.diff(times[order])
    return gaps[(gaps > 0) & (np.diff(codes[order]) == 0)]


def _usual(gaps: Array) -> float:
    """The mean of the gaps near the median one, since times such as 1992.083 are rounded."""
    middle = np.quantile(gaps, 0.5, method="lower")
    if np.mean(gaps == middle) > 0.5 and not middle % 1:
        return float(middle)
    return float(f"{gaps[abs(gaps - middle) < 0.3 * middle].mean():.9g}")


def _months_apart(gaps: Array) -> int:
    """The step in months, or 0. Four weeks, or 30 days every time, are no month."""
    middle = np.quantile(gaps, 0.5, method="lower")
    months, fixed = round(middle / MONTH), np.mean(gaps == middle) > 0.9 and len(gaps) > 11
    return months if abs(middle - months * MONTH) <= 3 * DAY and not (fixed and months % 12) else 0


def _monthly(times: Array, step: int) -> Clock:
    days = (times // DAY).astype(np.int64).astype("M8[D]")
    months = days.astype("M8[M]")
    day = 31 if np.mean((days + 1).astype("M8[M]") != months) > 0.5 else np.median((days - months).astype(int)) + 1
    return Clock("month", step, float(np.bincount(months.astype(int) % step).argmax()), int(day))


def _round_step(gaps: Array) -> float:
    usual = _usual(gaps)
    if 1.5 * DAY < usual < 6 * DAY and np.mean(np.round(gaps / DAY) % round(usual / DAY) > 0) > 0.2:
        return DAY  # on certain days of the week
    nearest = ROUND_STEPS[abs(np.log(ROUND_STEPS / usual)).argmin()]
    return float(nearest if abs(nearest / usual - 1) < 0.08 else max(round(usual, 3), 0.001))


def _in_phase(clock: Clock, times: Array) -> Clock:
    """Steps that fall where most of the times do."""
    middle, half = np.quantile(times, 0.5, method="lower"), clock.step / 2
    phase = middle + np.quantile((times - middle + half) % clock.step - half, 0.5, method="lower")
    return replace(clock, phase=float(phase % clock.step))


def _with_skips(clock: Clock, times: Array) -> Clock:
    """Leave out the weekdays and the times of day that hardly ever have a reading."""
    if not clock.per_day:
        return clock
    days, slots = np.divmod(np.unique(clock.positions(times)[0]), clock.per_day)
    weekdays = _busy(np.bincount((np.unique(days) + THURSDAY) % 7, minlength=7))
    return replace(clock, weekdays=weekdays, slots=_busy(np.bincount(slots, minlength=clock.per_day)))


def _busy(counts: Array) -> tuple[int, ...]:
    """The places that are not skipped; none where none is."""
    busy = counts >= SKIPPED * counts.max()
    return () if busy.all() or counts.max() < FEWEST_REPEATS else tuple(np.flatnonzero(busy).tolist())
