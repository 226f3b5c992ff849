"""A table read as a series: its columns' roles, and its readings in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array, fingerprints
from nnes.errors import TableError, UsageError, listing
from nnes.forecasting.detection import Timing, find_timing
from nnes.learning.roles import as_typed, column_named, with_exact_names
from nnes.learning.screening import CONSTANT, Parsed, is_constant, why_useless
from nnes.model.columns import BLANK, Column
from nnes.model.series.readings import ROOM, Readings, placed
from nnes.model.series.series import Series
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, resolve
from nnes.tables.categories import Categories
from nnes.tables.columns import type_column
from nnes.tables.table import Table

MOST_LABELS = 24  # of another column
MOST_BLANK = 0.5  # the share of another column's cells
MOST_OTHERS = 100  # columns
MIXED = 0.3  # where more of the rows repeat a time, a column may well tell several series apart


@dataclass(frozen=True, eq=False)
class Source:
    """All that learning starts from, whether it came from a table or from teaching."""

    series: Series  # with no lags yet
    columns: tuple[Column, ...]  # the target first
    history: Readings
    recipe: Recipe
    header: Table  # the table with no rows
    ignored: Mapping[str, str]  # column to reason
    notes: Sequence[str]


def read_source(table: Table, recipe: Recipe) -> Source:
    recipe, settings = with_exact_names(recipe, table), resolve(recipe.settings)
    _check_request(recipe, settings)
    timing = find_timing(table, recipe, settings)
    known = tuple(column_named(table, name) for name in settings.known or ())
    ignored = {timing.time: "it is the time"} | ({timing.group: "it names the series"} if timing.group else {})
    ignored = dict.fromkeys(recipe.ignore, "as asked") | ignored
    for name in (name for name in known if name in ignored or name in recipe.target):
        raise UsageError(
            f"{name} cannot be `known=`: {ignored.get(name, 'it is the target').replace('as asked', 'it is ignored')}."
        )
    _check_steps(table, timing, [name for name in table.names if name not in ignored and name not in recipe.target])
    parsed = [_target(table, recipe), *_others(table, recipe, known, ignored)]
    columns, cells = zip(*(_typed(table, each, recipe) for each in parsed), strict=True)
    rows = placed(timing.clock, timing.times, timing.groups, timing.codes, np.array(cells))
    series = Series(timing.time, timing.group, columns[0].name, known, timing.clock, settings.horizon or 1)
    history = rows.in_order(columns)
    notes = [*table.notes, *(note for each in parsed for note in each.notes), *row_notes(table, series, rows)]
    return Source(series, columns, history, recipe, table.take([]), ignored, notes)


def row_notes(table: Table, series: Series, rows: Readings) -> Iterator[str]:
    """What was done about the rows that do not fit the steps."""
    if skipped := np.flatnonzero(rows.skipped & ~np.isnan(rows.cells[0])).tolist():
        yield f"Left out {_rows(len(skipped))} outside the usual {series.clock.noun}s, from {table.place(skipped[0])}."
    solved = np.flatnonzero(rows.solved)
    if repeats := np.setdiff1d(solved, solved[np.unique(rows.keys[solved], return_index=True)[1]]).tolist():
        yield (
            f"{_rows(len(repeats))} fell on the same {series.clock.noun} as another, from {table.place(repeats[0])}. "
            "Their values were averaged."
        )


def gap_notes(series: Series, history: Readings) -> Iterator[str]:
    keys = history.keys[history.solved]
    gaps = (np.diff(keys) - 1)[np.diff(keys // ROOM) == 0]
    if gaps.any():
        yield (
            f"{series.target} has no reading for {series.clock.span(int(gaps.sum()))} in all, and for "
            f"{series.clock.span(int(gaps.max()))} at the longest. As a lag, the nearest known readings stand in."
        )


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count > 1)}"


def _check_request(recipe: Recipe, settings: Settings) -> None:
    if len(recipe.target) > 1:
        raise UsageError(f"A forecaster has one target, not {listing(recipe.target)}. Learn one for each.")
    if settings.split != "auto":
        raise UsageError(f"A forecaster is always tested on later rows, so `split={settings.split!r}` cannot apply.")
    if settings.task == "class" or settings.class_weight or settings.recall:
        raise UsageError("A forecaster answers a value, so `task='class'`, `class_weight=` and `recall=` cannot apply.")
    for part in (part for part in ("rules", "formulas", "ask_if", "raises", "lowers") if getattr(recipe, part, None)):
        raise UsageError(f"A forecaster cannot have {part}. Take that out of the recipe.")


def _target(table: Table, recipe: Recipe) -> Parsed:
    name = recipe.target[0]
    parsed = type_column(table, name, recipe.types.get(name))
    if isinstance(parsed, Categories):
        raise TableError(f"A forecaster answers a number, and {name} in {table.origin} holds none. Check `target=`.")
    if np.nanmin(parsed.values) == np.nanmax(parsed.values):
        raise TableError(f"Every reading of {name} is the same, so there is nothing to learn. Check `target=`.")
    return parsed


def _others(table: Table, recipe: Recipe, known: Sequence[str], ignored: dict[str, str]) -> list[Parsed]:
    """The columns whose earlier values may help. The rest are added to `ignored`."""
    columns = []
    for name in [name for name in table.names if name not in ignored and name not in recipe.target]:
        kind = "category" if name in recipe.orders else recipe.types.get(name)
        column = type_column(table, name, kind if kind in ("number", "category") else None)
        if not (reason := _why_aside(column, bool(kind) or name in known)):
            columns.append(column)
        elif name in known:
            raise TableError(f"{name} cannot be `known=`: {reason}.")
        else:
            ignored[name] = reason
    if len(columns) > MOST_OTHERS:
        raise TableError(f"A forecaster reads up to {MOST_OTHERS} other columns, not {len(columns):,}. Use `ignore=`.")
    return columns


def _why_aside(column: Parsed, wanted: bool) -> str | None:
    if is_constant(column):
        return CONSTANT
    if isinstance(column, Categories):
        many = f"a forecaster takes up to {MOST_LABELS} different values" if len(column.labels) > MOST_LABELS else None
        return (None if wanted else why_useless(column)) or many
    return "mostly blank" if np.isnan(column.values).mean() > MOST_BLANK else None if wanted else why_useless(column)


def _typed(table: Table, parsed: Parsed, recipe: Recipe) -> tuple[Column, Array]:
    """A blank number is a missing reading. A blank category is a value, such as no holiday."""
    column, cells = as_typed(table, parsed, recipe)
    if column.labels:
        return column, cells
    cells = np.where(cells == BLANK, np.nan, cells)
    return replace(column, low=float(np.nanmin(cells)), high=float(np.nanmax(cells))), cells


def _check_steps(table: Table, timing: Timing, others: Sequence[str]) -> None:
    """Several series that were not told apart would be averaged into one that means nothing."""
    places = [timing.times.local, timing.codes.astype(float)]
    times = len(np.unique(fingerprints(places)))
    for name in others if times <= (1 - MIXED) * table.rows else ():
        column = table.column(name)
        apart = len(np.unique(fingerprints([*places, column])))
        if apart > 0.9 * table.rows and column.n_unique() <= 2 * table.rows / times:
            raise _mixed(table, timing, name)
    if not timing.is_regular:
        raise TableError(
            f"The times in {timing.time} are too uneven for a forecaster, which needs most readings a regular step "
            "apart. Total or average them by the day, week or month first."
        )


def _mixed(table: Table, timing: Timing, name: str) -> UsageError:
    return UsageError(
        f"{table.origin} has several rows for each {timing.time}, which {name} tells apart. "
        f"To forecast each as its own series, give `group={name!r}`. To average them, give `ignore={name!r}`."
    )
