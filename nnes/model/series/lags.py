"""A history to lagged facts. Every look-up is given its origin and reads nothing after it, even to fill a gap."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Column
from nnes.model.series.clock import calendar, year_before
from nnes.model.series.readings import ROOM, Readings, positions_of
from nnes.model.series.series import AHEAD, CALENDAR, Lag, Series


class Track:
    """One column's readings, by key. A result is NaN where its series has no reading up to the origin."""

    def __init__(self, keys: Array, values: Array, stride: int = 1, smooth: bool = True) -> None:
        filled = ~np.isnan(values)
        # One reading of no series at each end, so that every search finds a neighbour.
        self.keys = np.concatenate([[-2 * ROOM], keys[filled], [np.iinfo(np.int64).max // 2]])
        self.values = np.concatenate([[0.0], values[filled], [0.0]])
        self.stride, self.smooth = stride, smooth

    def latest(self, keys: Array) -> Array:
        """The index of the reading at each key, or else of the last one before it."""
        return self.keys.searchsorted(keys, "right") - 1

    def age(self, origins: Array) -> Array:
        """How many steps before each origin its latest reading is."""
        found = self.keys[self.latest(origins)]
        return np.where(found // ROOM == origins // ROOM, origins - found, np.nan)

    def at(self, keys: Array, origins: Array) -> Array:
        rows = self.latest(keys)
        values, missing = self.values[rows], np.flatnonzero(self.keys[rows] != keys)
        values[missing] = self._stand_ins(keys[missing], origins[missing], rows[missing])
        return values

    def exactly(self, keys: Array) -> Array:
        rows = self.latest(keys)
        return np.where(self.keys[rows] == keys, self.values[rows], np.nan)

    def mean(self, origins: Array, steps: int) -> Array:
        """Of the readings in the `steps` that end with the latest one."""
        last = self.latest(origins)
        first = self.latest(self.keys[last] - steps)
        means = (self._sums[last] - self._sums[first]) / np.maximum(last - first, 1)
        return np.where(self.keys[last] // ROOM == origins // ROOM, means.astype(float), np.nan)

    def changes(self, period: int) -> "Track":
        """The size of each reading's change from the one `period` before, or from the nearest that there is."""
        keys = self.keys[1:-1]
        earlier = self.at(keys - period, keys - 1)
        return Track(keys, np.nan_to_num(abs(self.values[1:-1] - earlier)))

    @cached_property
    def _sums(self) -> Array:
        """Running sums, in long floats, so that a small series does not lose its digits to a large one before it."""
        return self.values.cumsum(dtype=np.longdouble)

    def _stand_ins(self, keys: Array, origins: Array, rows: Array) -> Array:
        """Whole strides back to before the gap; or, before the series began, whole strides on into it."""
        before, after = self.keys[rows], self.keys[rows + 1]
        begun, ended = before // ROOM == origins // ROOM, after <= origins
        moved = np.where(begun, keys + (before - keys) // self.stride * self.stride, keys)
        moved = np.where(begun | ~ended, moved, np.minimum(keys - (keys - after) // self.stride * self.stride, origins))
        found = self.latest(moved)
        values = self.values[np.where(self.keys[found] // ROOM == origins // ROOM, found, rows)]
        if self.stride == 1 and self.smooth:
            share = np.where(begun & ended, (keys - before) / (after - before), 0)
            values = values + share * (self.values[rows + 1] - values)
        return np.where(begun | ended, values, np.nan)


class Lagger:
    def __init__(self, series: Series, columns: Sequence[Column], history: Readings) -> None:
        self.series, self.history = series, history
        self.tracks = {
            column.name: Track(history.keys, row, 1 if index else series.stride, column.is_number)
            for index, (column, row) in enumerate(zip(columns, history.cells, strict=True))
        }
        self.target = self.tracks[series.target]

    def facts(self, keys: Array, ahead: Array) -> Array:
        """(attributes, cases), for forecasting the steps at `keys` from `ahead` steps before each."""
        return np.array([self._fact(lag, keys, keys - ahead) for lag in self.series.lags], float)

    def _fact(self, lag: Lag, keys: Array, origins: Array) -> Array:
        clock = self.series.clock
        if lag.kind == AHEAD:
            return keys - origins
        if lag.kind in CALENDAR:
            return calendar(lag.kind, self.history.local_times(clock, keys - lag.steps)[0])
        track = self.tracks[lag.column]
        if lag.kind == "mean":
            means = track.mean(origins - lag.earlier, lag.steps)
            return np.where(np.isnan(means), track.mean(origins, lag.steps), means).round(lag.places)
        if lag.kind == "change":
            return track.changes(lag.period).mean(origins, lag.steps).round(lag.places)
        if lag.kind == "latest":
            return track.at(origins - lag.steps, origins)
        if lag.column in self.series.known:
            return track.at(keys - lag.steps, keys) if lag.steps else track.exactly(keys)
        wanted, positions = keys - lag.steps, positions_of(keys)
        if lag.kind == "year":
            wanted = keys + clock.positions(year_before(clock.times(positions)))[0] - positions
        wanted += np.minimum(origins - wanted, 0) // lag.period * lag.period
        if lag.kind == "year":
            return (track.at(wanted, origins) - track.at(wanted - lag.period, origins)).round(lag.places)
        return track.at(wanted, origins)


def stretches(age: Array, ahead: Array) -> Array:
    """How much further a random walk strays, where the latest reading is `age` steps older than the origin."""
    return np.sqrt(1 + np.nan_to_num(age) / ahead)
