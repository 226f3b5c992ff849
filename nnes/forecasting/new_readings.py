"""New readings for a forecaster: a time that it lacks is added, and one that it has is corrected."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels, excerpt, spell
from nnes.errors import TableError, UsageError, choices, listing
from nnes.forecaster import Forecaster
from nnes.forecasting.detection import unusable_time
from nnes.forecasting.learning import learn_forecaster
from nnes.forecasting.source import MOST_LABELS, Source, row_notes
from nnes.model.columns import Column
from nnes.model.series.forecasts import Forecasts
from nnes.model.series.lags import Lagger
from nnes.model.series.readings import Readings, read_readings
from nnes.model.series.series import Series
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.tables.categories import categorise
from nnes.tables.frames import from_memory
from nnes.tables.table import Table


@dataclass(frozen=True, eq=False)
class NewReadings:
    table: Table
    rows: Readings  # the table's
    source: Source  # with the merged history
    added: int  # times
    changed: int
    unchanged: int

    def learned(self, progress: Progress = silent, executor: Executor | None = None) -> Forecaster:
        return learn_forecaster(self.source, progress, executor)

    def forecasts(self, expert: Forecaster) -> tuple[Forecasts, Array, Array]:
        """One version's forecasts of the new readings, their true values, and their rows in the table."""
        names, series = self.source.header.names, expert.series
        merged = self.source.history.as_table(series, self.source.columns, names)
        history = read_readings(merged, series, expert.history_columns, self.rows.groups)[0]
        rows = np.flatnonzero(self.rows.solved)
        lagger, ahead = Lagger(series, expert.history_columns, history), np.full(len(rows), series.horizon)
        return Forecasts(expert, lagger, self.rows.keys[rows], ahead, []), self.rows.cells[0, rows], rows


def new_readings(expert: Forecaster, readings: Any) -> NewReadings:
    """`readings` is a table, or a list of dicts. A blank cell leaves what is stored as it is."""
    expert.require_cases("Teaching")
    series, stored = expert.series, expert.history
    assert stored is not None
    table = _table(expert, readings)
    columns = tuple(_with_new_labels(table, column) for column in expert.history_columns)
    rows, rejected = read_readings(table, series, columns, stored.groups)
    _refuse_unusable(table, series, rows, rejected)
    given = rows.in_order(columns)
    given = given.take(np.flatnonzero(~np.isnan(given.cells).all(axis=0)))
    merged, known = stored.updated(given), np.isin(given.keys, stored.keys)
    was, now = (each.cells[:, each.keys.searchsorted(given.keys[known])] for each in (stored, merged))
    added = np.count_nonzero(~known) + np.count_nonzero(np.isnan(was[0]) & ~np.isnan(now[0]))
    unchanged = np.count_nonzero(np.isclose(was, now, 1e-12, 0, equal_nan=True).all(axis=0))
    notes = [*table.notes, *row_notes(table, series, rows), *_new_series_notes(series, stored, rows)]
    source = source_of(expert, columns, merged, notes)
    return NewReadings(table, rows, source, int(added), int(len(given.keys) - added - unchanged), int(unchanged))


def source_of(expert: Forecaster, columns: tuple[Column, ...], history: Readings, notes: Sequence[str] = ()) -> Source:
    """What learns this forecaster again, on another history."""
    record, old = expert.record, expert.series
    series = Series(old.time, old.group, old.target, old.known, old.clock, old.horizon)
    wording = {name: words for name, words in expert.wording.items() if name in record.columns}
    recipe = Recipe(name=expert.name, about=expert.about, wording=wording, settings=record.given)
    header = replace(
        expert.require_cases("Learning again").table().take([]), origin=record.origin, headerless=record.headerless
    )
    return Source(series, columns, history, recipe, header, record.ignored, notes)


def _new_series_notes(series: Series, stored: Readings, rows: Readings) -> Iterator[str]:
    """A slip in a series' name would otherwise start another in silence."""
    if new := rows.groups[len(stored.groups) :]:
        names = listing((f"'{name}'" for name in new), most=5)
        yield f"A new series starts for {series.group} {names}. If that is a slip, `use` the version before this one."


def _table(expert: Forecaster, readings: Any) -> Table:
    if not (isinstance(readings, list | tuple) and all(isinstance(each, Mapping) for each in readings)):
        return expert.read(readings)
    names, series = list(dict.fromkeys(name for each in readings for name in each)), expert.series
    finder, wanted = Labels(expert.record.columns), listing([*series.keys, *series.columns])
    for name in (name for name in names if finder.find(name) is None):
        hint = choices(name, expert.record.columns) if name not in (each.name for each in expert.attributes) else ""
        raise UsageError(f"A forecaster is taught readings, with {wanted}, and not '{name}'. {hint}".strip())
    if not names:
        raise UsageError(f"There is no reading to teach. Give {wanted}.")
    cells = {name: [None if each.get(name) is None else spell(each[name]) for each in readings] for name in names}
    return replace(from_memory(cells), origin="the taught reading" if len(readings) == 1 else "the taught list")


def _with_new_labels(table: Table, column: Column) -> Column:
    index = Labels(table.names).find(column.name)
    if column.is_number or index is None:
        return column
    new = [label for label in categorise(table, table.names[index]).labels if column.finder.find(label) is None]
    if len(column.labels) + len(new) > MOST_LABELS + 1:  # one may be the blank
        raise TableError(f"{column.name} would have over {MOST_LABELS} values, with {listing(new, most=5)}. Check it.")
    return replace(column, labels=(*column.labels, *new))


def _refuse_unusable(table: Table, series: Series, rows: Readings, rejected: Mapping[str, Mapping[int, str]]) -> None:
    for name, cells in rejected.items():
        for row in sorted(cells)[:1]:
            if name == series.time:
                raise unusable_time(table, name, row, cells[row])
            raise TableError(
                f"In {name}, {table.place(row)} of {table.origin}, '{excerpt(cells[row])}' is not a usable number."
            )
    if np.isnan(rows.cells).all():
        raise TableError(f"{table.origin} has no reading of {listing(series.columns)} to teach.")
