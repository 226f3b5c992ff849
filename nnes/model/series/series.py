"""What a forecaster knows besides its network: how a table becomes lagged attributes, and those a forecast."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nnes.arrays import Array
from nnes.model.series.clock import Clock

FURTHEST = 1000  # steps ahead
AHEAD = "ahead"
CALENDAR = ("hour", "weekday", "month", "day_of_year", "working_days")
LEVELS = ("latest", "before", "mean")  # the kinds of lag that are values of their column
CHANGES = ("year", "change")  # and those that are differences between its values


@dataclass(frozen=True)
class Lag:
    """Where one attribute comes from. The origin is the latest step that a forecast may read.

    By `kind`, it is a column's
    - "latest": reading `steps` before the origin;
    - "before": reading `steps` before the step forecast, or as many `period`s earlier as reach back to the origin;
    - "year": change over the `period` up to the date one year before the step forecast;
    - "mean": mean over the `steps` up to the origin, or up to so many steps `earlier`;
    - "change": mean absolute change over `period`, in those steps.
    The other kinds have no column: AHEAD, and the parts of the CALENDAR, `steps` before the step forecast.
    """

    kind: str
    column: str = ""
    steps: int = 0
    period: int = 1
    earlier: int = 0
    places: int = 0  # the decimal places that a mean is rounded to, for people to read


@dataclass(frozen=True)
class Regression:
    """A linear model of the value, for the steps ahead from `start` up to the next model's."""

    start: int
    slopes: tuple[float, ...]  # for each attribute, then a constant
    relative: tuple[float, ...]  # for each of `engine.relative_inputs`, in units of volatility
    width: float = 1.0  # times the spread, it multiplies the reach of the target's intervals


@dataclass(frozen=True)
class Series:
    time: str  # the columns' names
    group: str | None
    target: str
    known: tuple[str, ...]  # those whose future is known
    clock: Clock
    horizon: int
    season: int = 1  # in steps; 1 where there is none
    stride: int = 1  # a missing reading of the target is stood in for by one this many steps away: 1, or the season
    lags: tuple[Lag, ...] = ()  # one for each attribute
    volatility: tuple[float, ...] = ()  # the likely size of a change: a weight for each attribute, then a constant
    spread: tuple[float, ...] = ()  # likewise for the size of an error, which intervals follow
    usual_spread: float = 1.0
    regressions: tuple[Regression, ...] = ()
    network_gain: float = 0.0  # the network adds (gain * output + shift) * volatility to the regression
    network_shift: float = 0.0

    # The first two attributes are always the target's latest reading, and the recent mean that is taken off its lags.
    latest: ClassVar[int] = 0
    base: ClassVar[int] = 1

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the lags read, with the target first."""
        return tuple(dict.fromkeys([self.target, *(lag.column for lag in self.lags if lag.column)]))

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that place a reading."""
        return (self.time, self.group) if self.group else (self.time,)

    @property
    def levels(self) -> list[int]:
        """The attributes that are earlier values of the target."""
        return [index for index, lag in enumerate(self.lags) if lag.column == self.target and lag.kind in LEVELS]

    @property
    def yearly(self) -> list[int]:
        """The attributes that are last year's changes of the target."""
        return [index for index, lag in enumerate(self.lags) if lag.kind == "year"]

    @property
    def last_season(self) -> int | None:
        """The attribute that is the target's latest reading at the same point of the season, if there is a season."""
        steps = self.season
        lag = Lag("latest", self.target, steps - 1) if self.horizon == 1 else Lag("before", self.target, steps, steps)
        return self.lags.index(lag) if steps > 1 else None

    def ahead(self, facts: Array) -> Array:
        """(cases,): the steps ahead. Where that is unknown, the horizon."""
        if self.horizon == 1:
            return np.ones(facts.shape[1])
        return np.nan_to_num(facts[self.lags.index(Lag(AHEAD))], nan=self.horizon)

    def regression_of(self, facts: Array) -> Array:
        """(cases,): the index of the regression for each case's steps ahead."""
        return np.searchsorted([each.start for each in self.regressions[1:]], self.ahead(facts) + 0.5)

    def volatilities(self, facts: Array) -> Array:
        """(cases,): always above 0."""
        return mixed(self.volatility, facts)

    def widths(self, facts: Array) -> Array:
        """(cases,): how many times the target's own reach each interval has. An unknown spread is the usual one."""
        spreads = np.nan_to_num(mixed(self.spread, facts), nan=self.usual_spread)
        return spreads * np.take([each.width for each in self.regressions], self.regression_of(facts))


def mixed(weights: tuple[float, ...], facts: Array) -> Array:
    read = np.flatnonzero(weights[:-1])
    return np.take(weights, read) @ abs(facts[read]) + weights[-1]
