"""Whether a table is a series, and which column is its time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array
from nnes.cells import excerpt, spell
from nnes.errors import TableError, UsageError, listing
from nnes.forecasting.clocks import can_be_timed, find_clock, regularity
from nnes.learning.roles import column_named, with_exact_names
from nnes.learning.timeline import TIME_NAME, find_timeline
from nnes.model.series.clock import Clock
from nnes.model.series.readings import read_groups
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, resolve
from nnes.tables.columns import Numbers, type_column
from nnes.tables.table import Table
from nnes.tables.times import Times, ambiguity, date_readings, read_counts

FEWEST_READINGS = 12
REGULAR = 0.3  # the least share of the readings that must come one step after another
DATED = 0.8  # the least share of the cells that must be dates, for the rest to be mistyped ones
MOST_REPEATED = 0.1  # a year that repeats more often describes a case, as a car's does


@dataclass(frozen=True, eq=False)
class Timing:
    """Where each row of a table falls."""

    time: str
    group: str | None
    clock: Clock
    times: Times
    groups: tuple[str, ...]
    codes: Array  # (rows,): indices of the groups

    @property
    def is_regular(self) -> bool:
        return regularity(self.clock, self.times, self.codes) >= REGULAR


def is_series(table: Table, recipe: Recipe) -> bool:
    """A series is asked for with a horizon or a known column. A table of just a time and a value is one unasked."""
    settings = resolve(recipe.settings)
    if not table.names:  # a recipe of rules alone
        return False
    if settings.horizon or settings.known:
        return True
    if settings.task == "class" or settings.split != "auto" or len(table.names) > 3 + len(recipe.ignore):
        return False
    recipe = with_exact_names(recipe, table)
    group = settings.group and column_named(table, settings.group)
    others = [name for name in table.names if name not in {*recipe.target, *recipe.ignore, group}]
    if len(others) != 1 or len(recipe.target) != 1 or others[0] in recipe.types or table.rows < FEWEST_READINGS:
        return False
    if not (settings.order_by or _dated_column(table, others)):
        return False
    if not isinstance(type_column(table, recipe.target[0], recipe.types.get(recipe.target[0])), Numbers):
        return False
    timing = find_timing(table, recipe, settings)
    distinct = np.unique([timing.times.local, timing.codes], axis=1).shape[1]
    once_each = timing.clock.is_dated or distinct >= (1 - MOST_REPEATED) * table.rows
    return timing.is_regular and once_each and distinct >= FEWEST_READINGS * len(timing.groups)


def find_timing(table: Table, recipe: Recipe, settings: Settings) -> Timing:
    group = settings.group and column_named(table, settings.group)
    candidates = [name for name in table.names if name not in {*recipe.target, *recipe.ignore, group}]
    time = column_named(table, settings.order_by) if settings.order_by else _dated_column(table, candidates)
    if time is None:
        raise UsageError(
            f"{table.origin} has no column of dates, and a forecaster needs each row's time. "
            f"Name the column that counts the steps with `order_by=`: {listing(candidates, most=8) or 'add one'}."
        )
    if time in (group, *recipe.target):
        raise UsageError(f"{time} is the time, so it cannot also be the target or the group.")
    groups, codes = read_groups(table, group)
    times, clock = _timed(table, time, codes)
    return Timing(time, group, clock, times, groups, codes)


def _dated_column(table: Table, candidates: Sequence[str]) -> str | None:
    if timeline := find_timeline(table, tuple(name for name in table.names if name not in candidates)):
        return timeline.column
    named = (name for name in candidates if TIME_NAME.search(name) or "quarter" in name.lower())
    return next((name for name in named if _dates(table, name)), None)


def _dates(table: Table, name: str) -> dict[bool | None, Times]:
    """The column's readings as dates, or none if it holds something else."""
    numbers = read_counts(table.take(range(min(table.rows, 100))), name).local
    if np.isfinite(numbers).all() and not (numbers >= 1500_01).all():
        return {}
    found = date_readings(table, name)
    return {key: times for key, times in found.items() if np.isfinite(times.local).mean() >= DATED}


def _timed(table: Table, name: str, codes: Array) -> tuple[Times, Clock]:
    """Where the day and the month could be either way round, the reading with the more regular steps wins."""
    dates = _dates(table, name)
    options = []
    for day_first, times in (dates or {None: read_counts(table, name)}).items():
        _check(table, name, times, codes)
        years = not (times.local % 1).any() and times.local.min() >= 1000 and times.local.max() <= 2200
        clock = find_clock(
            times, codes, "second" if dates else "year" if years and TIME_NAME.search(name) else "number"
        )
        options.append((regularity(clock, times, codes), times, replace(clock, day_first=day_first)))
    if len(options) > 1 and options[0][0] == options[1][0]:
        raise ambiguity(table, name, *dates.values())
    return max(options, key=lambda option: option[0])[1:]


def _check(table: Table, name: str, times: Times, codes: Array) -> None:
    for row in np.flatnonzero(np.isnan(times.local))[:1].tolist():
        raise unusable_time(table, name, row, spell(table.column(name)[row]))
    if not can_be_timed(times, codes):
        raise TableError(
            f"No series in {table.origin} has two different times in {name}. Check `order_by=` and `group=`."
        )


def unusable_time(table: Table, name: str, row: int, text: str) -> TableError:
    fault = f"'{excerpt(text)}' is not a time" if text else "the cell is blank"
    return TableError(f"In {name}, {table.place(row)} of {table.origin}, {fault}. Correct it, or remove the row.")
