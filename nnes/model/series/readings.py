"""A series' readings as numbers: from a table, joined to the stored ones, and back to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, spell
from nnes.errors import TableError
from nnes.model.columns import Column
from nnes.model.facts import decoded, read_column
from nnes.model.series.clock import Clock
from nnes.model.series.series import Series
from nnes.tables.categories import categorise
from nnes.tables.table import Table
from nnes.tables.times import Times, ambiguity, date_readings, read_counts

# A key is one number for a reading's series and position, so that all the series are looked up in one sorted array.
ROOM = 2**44  # positions in each series
MOST_SERIES = 2**18
UNPLACED = -1  # the key of a row with no usable time


@dataclass(frozen=True, eq=False)
class Readings:
    """A table's rows, as they came. A history is the same, `in_order`: one row for each key."""

    groups: tuple[str, ...]  # the series' names
    keys: Array  # (rows,)
    cells: Array  # (columns, rows), in the order of `Series.columns`; NaN for a gap
    offsets: Array  # (rows,): the local time less the clock's
    skipped: Array  # (rows,): whether it is on a step that the clock skips

    def take(self, rows: Array) -> "Readings":
        return Readings(self.groups, self.keys[rows], self.cells[:, rows], self.offsets[rows], self.skipped[rows])

    @property
    def solved(self) -> Array:
        """(rows,): whether it is a usable reading of the target."""
        return ~np.isnan(self.cells[0]) & ~self.skipped & (self.keys != UNPLACED)

    def in_order(self, columns: Sequence[Column]) -> "Readings":
        """Where a time is repeated, numbers are averaged, and the last label stands."""
        rows = self.take(~self.skipped & (self.keys != UNPLACED))
        keys, first, places = np.unique(rows.keys, return_index=True, return_inverse=True)
        cells = np.full((len(columns), len(keys)), np.nan)
        for column, merged, row in zip(columns, cells, rows.cells, strict=True):
            filled = ~np.isnan(row)
            if column.labels:
                merged[places[filled]] = row[filled]
            else:
                counts = np.bincount(places[filled], minlength=len(keys))
                np.divide(np.bincount(places[filled], row[filled], len(keys)), counts, merged, where=counts > 0)
        return Readings(self.groups, keys, cells, rows.offsets[first], rows.skipped[first])

    def updated(self, newer: "Readings") -> "Readings":
        """One history from two, whose `newer` has all the groups. Its cells win, except where they are blank."""
        keys = np.union1d(self.keys, newer.keys)
        cells, offsets = np.full((len(self.cells), len(keys)), np.nan), np.zeros(len(keys))
        for part in (self, newer):
            places = keys.searchsorted(part.keys)
            cells[:, places] = np.where(np.isnan(part.cells), cells[:, places], part.cells)
            offsets[places] = part.offsets
        return Readings(newer.groups, keys, cells, offsets, np.zeros(len(keys), bool))

    def before(self, newer: "Readings") -> "Readings":
        """This history, up to where a `newer` one has its first reading of each series."""
        starts = np.append(newer.keys[newer.solved], np.iinfo(np.int64).max)
        first = starts[starts.searchsorted(self.keys // ROOM * ROOM)]
        return self.take(self.keys < first)

    def local_times(self, clock: Clock, keys: Array) -> tuple[Array, Array]:
        """The local times of any keys, and their offsets. A step with no row has the offset of the row before."""
        rows = (self.keys.searchsorted(keys, "right") - 1).clip(0)
        offsets = self.offsets[rows] if len(self.keys) else np.zeros(len(keys))
        return clock.times(positions_of(keys)) + offsets, offsets

    def as_table(self, series: Series, columns: Sequence[Column], names: Sequence[str]) -> Table:
        """Under `names`. Those that are no part of the series are left blank."""
        found = {
            series.time: pl.Series(series.clock.texts(*self.local_times(series.clock, self.keys))),
            series.group: pl.Series(self.groups).gather(self.keys // ROOM),
        }
        for column, row in zip(columns, self.cells, strict=True):
            found[column.name] = decoded(column, row)
        blank = pl.Series([None] * len(self.keys), dtype=pl.String)
        return Table(pl.DataFrame({name: found.get(name, blank) for name in names}))


def positions_of(keys: Array) -> Array:
    return keys % ROOM - ROOM // 2


def placed(clock: Clock, times: Times, groups: tuple[str, ...], codes: Array, cells: Array) -> Readings:
    """Readings from their parts. `codes` (rows,) are indices of `groups`."""
    offsets = np.zeros(len(codes)) if clock.offset is None else np.nan_to_num(times.offsets, nan=clock.offset)
    usable = abs(times.local - clock.phase) < (clock.step * ROOM / 4 if clock.unit != "month" else np.inf)
    positions, skipped = clock.positions(np.where(usable, times.local - offsets, clock.phase))
    keys = np.where(usable, codes.astype(np.int64) * ROOM + positions + ROOM // 2, UNPLACED)
    return Readings(groups, keys, cells, offsets, skipped & usable)


def read_readings(
    table: Table, series: Series, columns: Sequence[Column], groups: tuple[str, ...] = ()
) -> tuple[Readings, Mapping[str, Mapping[int, str]]]:
    """A table's rows, and the text of each unusable cell by column and row. A column that it lacks is all gaps.

    Its series follow on from `groups`.
    """
    time = own_name(table, series.time, "the time of each row")
    times = _read_times(table, time, series.clock)
    groups, codes = read_groups(table, series.group and own_name(table, series.group, "each row's series"), groups)
    cells, finder, rejected = np.full((len(columns), table.rows), np.nan), Labels(table.names), {}
    for column, row in zip(columns, cells, strict=True):
        if (index := finder.find(column.name)) is not None:
            rejected[column.name] = read_column(table, table.names[index], column, row)
    rows = placed(series.clock, times, groups, codes, cells)
    unplaced = np.flatnonzero(rows.keys == UNPLACED)
    rejected[series.time] = dict(zip(unplaced.tolist(), map(spell, table.column(time).gather(unplaced)), strict=True))
    return rows, rejected


def read_groups(table: Table, name: str | None, known: tuple[str, ...] = ()) -> tuple[tuple[str, ...], Array]:
    """The `known` series and then any others, and each row's index among them. A blank names a series too."""
    if not name:
        return ("",), np.zeros(table.rows, np.int64)
    found, finder = categorise(table, name), Labels(known)
    labels = (*found.labels, *[""] * bool((found.codes < 0).any()))
    groups = (*known, *(label for label in labels if finder.find(label) is None))
    if len(groups) > MOST_SERIES:
        raise TableError(f"{name} names {len(groups):,} series, and a forecaster takes up to {MOST_SERIES:,}.")
    places = {label: place for place, label in enumerate(groups)}
    return groups, np.array([places.get(label, finder.find(label)) for label in labels], np.int64)[found.codes]


def own_name(table: Table, name: str, purpose: str) -> str:
    index = Labels(table.names).find(name)
    if index is None:
        raise TableError(f"{table.origin} lacks {name}, which a forecaster needs for {purpose}.")
    return table.names[index]


def _read_times(table: Table, name: str, clock: Clock) -> Times:
    if not clock.is_dated:
        return read_counts(table, name)
    found = date_readings(table, name)
    if len(found) > 1 and clock.day_first is None:
        raise ambiguity(table, name, *found.values())
    return found.get(clock.day_first) or next(iter(found.values()))
