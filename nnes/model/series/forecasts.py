"""A forecaster's answers: to each row of a table, or for the steps after a history."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, excerpt, spell
from nnes.errors import FactError, TableError, choices
from nnes.model.answers import Answers
from nnes.model.columns import Column
from nnes.model.drift import Shift
from nnes.model.facts import Cells, decoded, lacking_columns
from nnes.model.model import Model
from nnes.model.series.lags import Lagger, stretches
from nnes.model.series.readings import ROOM, UNPLACED, Readings, read_readings
from nnes.model.series.series import Series
from nnes.model.series.widths import widened
from nnes.tables.table import Table

Notes = list[tuple[Array, str]]  # each with the indices of its rows


class Forecasts(Answers):
    """`Answers`, with the time, the series and the steps ahead of each."""

    def __init__(self, expert: Model, lagger: Lagger, keys: Array, ahead: Array, notes: Notes) -> None:
        """The steps at `keys` (rows,) are forecast from `ahead` (rows,) steps before."""
        self.series, self.history, self.keys, self.ahead = lagger.series, lagger.history, keys, ahead
        self._lagger, self._row_notes, placed = lagger, notes, keys != UNPLACED
        self.table_notes: list[str] = []  # on how a given history was read
        facts = np.full((len(self.series.lags), len(keys)), np.nan)
        facts[:, placed] = lagger.facts(keys[placed], ahead[placed])
        self.lagged = lagged_table(expert.attributes, facts)
        self.stretch = stretches(lagger.target.age(keys - ahead), ahead)
        verdicts = widened(expert.judge(facts)[0], self.series.widths(facts) * self.stretch)
        super().__init__(expert, Cells(self.lagged, expert.attributes), [verdicts])

    @property
    def times(self) -> Array:
        """(rows,): local datetime64, or numbers where the series has no dates. NaT or NaN for an unusable time."""
        clock, unusable = self.series.clock, self.keys == UNPLACED
        stamps = clock.stamps(self.history.local_times(clock, np.where(unusable, ROOM // 2, self.keys))[0])
        blank = np.array("NaT", stamps.dtype) if clock.is_dated else np.nan
        return np.where(unusable, blank, stamps) if unusable.any() else stamps

    @property
    def groups(self) -> Array | None:
        """(rows,): the name of each one's series, where there are several."""
        return np.array([*self.history.groups, None], object)[self.keys // ROOM] if self.series.group else None

    def case(self, row: int) -> dict[str, str | float]:
        """One row's lagged facts, as `ask`, `explain` and `consult` take them."""
        return {name: fact for name, fact in self.lagged.frame.row(row, named=True).items() if fact is not None}

    @cached_property
    def drift(self) -> list[Shift]:
        """None is reported: a series is expected to move on, and its recent readings are never a fair sample."""
        return []

    def _cell_notes(self) -> Iterator[tuple[Array, str]]:
        return self.history_notes()

    def history_notes(self) -> Iterator[tuple[Array, str]]:
        """What some rows lacked, each with the indices of those rows."""
        yield from self._row_notes
        series, origins, placed = self.series, self.keys - self.ahead, self.keys != UNPLACED
        for name, track in self._lagger.tracks.items():
            if name in series.known:
                missing = np.isnan(track.exactly(self.keys)) & placed
                yield np.flatnonzero(missing), f"{name} is not given for this {series.clock.noun}, so it is unknown."
                continue
            age = track.age(origins)
            yield np.flatnonzero(np.isnan(age) & placed), f"There is no early enough {name}, so it is unknown."
            yield np.flatnonzero(age > 0), f"The latest {name} is missing, so an earlier one stands in."


def lagged_table(columns: Sequence[Column], facts: Array) -> Table:
    """Facts (columns, cases) as a table of numbers and labels, with a null for each unknown one."""
    return Table(
        pl.DataFrame(decoded(column, row).alias(column.name) for column, row in zip(columns, facts, strict=True))
    )


def answer_rows(
    expert: Model, series: Series, columns: Sequence[Column], stored: Readings | None, table: Table, missing_ok: bool
) -> Forecasts:
    """Each row is forecast from the readings at least a horizon before it."""
    rows, history, rejected = joined(series, columns, stored, table, missing_ok)
    notes = [*_rejected_notes(rejected), _skipped_note(series, rows)]
    return Forecasts(expert, Lagger(series, columns, history), rows.keys, np.full(table.rows, series.horizon), notes)


def next_steps(expert: Model, series: Series, columns: Sequence[Column], history: Readings, of: Readings) -> Forecasts:
    """Every step up to the horizon, after the last reading of each series that `of` has."""
    solved = history.keys[history.solved]
    ends = solved[np.diff(solved // ROOM, append=-1) != 0]
    ends = ends[np.isin(ends // ROOM, of.keys // ROOM)]
    if not len(ends):
        raise TableError(f"The table has no reading of {series.target} to forecast from.")
    ahead = np.tile(np.arange(1, series.horizon + 1), len(ends))
    keys = ends.repeat(series.horizon) + ahead
    return Forecasts(expert, Lagger(series, columns, history), keys, ahead, [])


def answer_time(
    expert: Model, series: Series, columns: Sequence[Column], stored: Readings, row: Mapping[str, Any]
) -> Forecasts:
    """One time's forecast: as `next_steps` gives it within the horizon, and otherwise as `answer_rows` does."""
    given = {name: [spell(row[name])] for name in (*series.keys, *series.known) if row.get(name) is not None}
    rows, rejected = read_readings(Table(pl.DataFrame(given), "The case"), series, columns, stored.groups)
    for name, cells in rejected.items():
        for text in cells.values():
            raise FactError(
                f"{name} cannot be '{excerpt(text)}': it is no {'time' if name == series.time else 'usable value'}."
            )
    if len(rows.groups) > len(stored.groups):
        raise FactError(f"There is no series '{rows.groups[-1]}'. {choices(rows.groups[-1], stored.groups)}")
    lagger = Lagger(series, columns, stored.updated(rows.in_order(columns)))
    last = lagger.target.keys[lagger.target.latest((rows.keys // ROOM + 1) * ROOM - 1)]
    ahead = np.where(rows.keys > last, np.minimum(rows.keys - last, series.horizon), series.horizon)
    return Forecasts(expert, lagger, rows.keys, ahead, [_skipped_note(series, rows)])


def _skipped_note(series: Series, rows: Readings) -> tuple[Array, str]:
    return np.flatnonzero(rows.skipped), f"This is outside the usual {series.clock.noun}s, so the next one is answered."


def joined(
    series: Series, columns: Sequence[Column], stored: Readings | None, table: Table, missing_ok: bool = False
) -> tuple[Readings, Readings, Mapping[str, Mapping[int, str]]]:
    """A table's rows; the history that they make, after any `stored` readings from before it; and unusable cells."""
    finder = Labels(table.names)
    lacking = [name for name in series.columns if finder.find(name) is None]
    # A table of times alone asks about the stored history, so it needs only what is known of the future.
    lacking = [name for name in lacking if name in series.known] if stored and series.target in lacking else lacking
    rows, rejected = read_readings(table, series, columns, stored.groups if stored else ())
    if lacking and not missing_ok:
        raise lacking_columns(table, lacking)
    given = rows.in_order(columns)
    return rows, stored.before(given).updated(given) if stored else given, rejected


def unusable_note(table: Table, rejected: Mapping[str, Mapping[int, str]]) -> Iterator[str]:
    for name, cells in rejected.items():
        for row in sorted(cells)[:1]:
            more = f", with {len(cells) - 1:,} more" * (len(cells) > 1)
            yield f"Left out {name} '{excerpt(cells[row])}' on {table.place(row)}{more}, as unusable."


def _rejected_notes(rejected: Mapping[str, Mapping[int, str]]) -> Iterator[tuple[Array, str]]:
    for name, cells in rejected.items():
        for text, rows in groupby(sorted(cells, key=cells.__getitem__), cells.__getitem__):
            yield np.fromiter(rows, int), f"{name} '{excerpt(text)}' is not usable, so it counts as unknown."
