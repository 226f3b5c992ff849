"""The stored form of a forecaster's series, and its checks."""

from dataclasses import fields
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from nnes.exchange.plain import plain, require, typed
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.series import series as model
from nnes.model.series.engine import relative_inputs

Number = Annotated[float, Meta(ge=-1e300, le=1e300)]
Size = Annotated[float, Meta(ge=0, le=1e300)]
Positive = Annotated[float, Meta(gt=0, le=1e300)]
Steps = Annotated[int, Meta(ge=0, le=10**9)]
SomeSteps = Annotated[int, Meta(ge=1, le=10**9)]


class Clock(Struct, forbid_unknown_fields=True):
    unit: Literal["second", "month", "year", "number"]
    step: Positive
    phase: Number
    day: Annotated[int, Meta(ge=1, le=31)]
    weekdays: tuple[Annotated[int, Meta(ge=0, le=6)], ...]
    slots: tuple[Steps, ...]
    offset: Annotated[float, Meta(ge=-86_400, le=86_400)] | None
    day_first: bool | None


class Lag(Struct, forbid_unknown_fields=True):
    kind: Literal[
        "latest", "before", "year", "mean", "change", "ahead", "hour", "weekday", "month", "day_of_year", "working_days"
    ]
    column: str
    steps: Steps
    period: SomeSteps
    earlier: Steps
    places: Annotated[int, Meta(ge=-100, le=100)]


class Regression(Struct, forbid_unknown_fields=True):
    start: SomeSteps
    slopes: tuple[Number, ...]
    relative: tuple[Number, ...]
    width: Positive


class Series(Struct, forbid_unknown_fields=True):
    time: str
    group: str | None
    target: str
    known: tuple[str, ...]
    clock: Clock
    horizon: Annotated[int, Meta(ge=1, le=model.FURTHEST)]
    season: SomeSteps
    stride: SomeSteps
    lags: Annotated[tuple[Lag, ...], Meta(min_length=2)]
    volatility: tuple[Size, ...]
    spread: tuple[Size, ...]
    usual_spread: Positive
    regressions: Annotated[tuple[Regression, ...], Meta(min_length=1)]
    network_gain: Number
    network_shift: Number


def stored_series(expert: Expert) -> Series | None:
    return typed(Series, plain(expert.series)) if isinstance(expert, Forecaster) else None


def with_series(expert: Expert, stored: Series | None) -> Expert:
    """The expert as a forecaster, if it has a series that fits its attributes."""
    if stored is None:
        return expert
    series = typed(model.Series, plain(stored))
    _check_lags(series, expert)
    _check_weights(series, expert)
    clock = series.clock
    skips = all(a < b for part in (clock.weekdays, (*clock.slots, clock.per_day)) for a, b in pairwise(part))
    require(skips and (clock.per_day or not clock.weekdays), "series.clock skips steps that it does not have")
    return Forecaster(**{each.name: getattr(expert, each.name) for each in fields(expert)}, series=series)


def _check_lags(series: model.Series, expert: Expert) -> None:
    targets = [each.name for each in expert.targets if each.is_number]
    require(targets == [series.target] and len(expert.targets) == 1, "a series needs its one value target")
    require(len(series.lags) == len(expert.features) and expert.encoding.used.all(), "each attribute needs one lag")
    require(
        not expert.written and not expert.layout.compounds, "a series has only numbers and categories, and no rules"
    )
    needed = {model.Lag("latest", series.target), *[model.Lag(model.AHEAD)] * (series.horizon > 1)}
    require(needed <= set(series.lags) and series.base in series.levels, "series.lags lacks one that all series have")
    for lag in series.lags:
        require(
            bool(lag.column) == (lag.kind in (*model.LEVELS, *model.CHANGES)), f"a {lag.kind} lag has the wrong column"
        )


def _check_weights(series: model.Series, expert: Expert) -> None:
    size, inputs = len(series.lags) + 1, relative_inputs(series, expert.features, np.zeros((len(series.lags), 1)))
    require(
        all(len(mix) == size and mix[-1] for mix in (series.volatility, series.spread)),
        "series.volatility or spread is amiss",
    )
    for each in series.regressions:
        require((len(each.slopes), len(each.relative)) == (size, len(inputs)), "a regression does not fit the lags")
    require(all(a.start < b.start for a, b in pairwise(series.regressions)), "series.regressions is out of order")
