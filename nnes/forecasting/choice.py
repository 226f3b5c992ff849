"""Which lags a series gets, and what they are called."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute, Column
from nnes.model.series.clock import Clock
from nnes.model.series.series import AHEAD, CALENDAR, CHANGES, Lag, Series
from nnes.model.time_units import CYCLES, DAY
from nnes.model.wording import Wording

MOST_RECENT = 25  # lags in a row
LATELY = 4  # steps, for the short-run change that intervals follow
MANY_COLUMNS = 12  # with more, each of the other columns gives only its latest value


@dataclass(frozen=True)
class Extent:
    """How much there is to learn from."""

    steps: int  # in a typical series
    seasons: Sequence[int]  # those that fit in it, shortest first

    def holds(self, steps: float, times: float) -> bool:
        return steps * times <= self.steps


def choose_lags(series: Series, columns: Sequence[Column], cells: Array, extent: Extent) -> tuple[Lag, ...]:
    """The target's latest reading comes first, then the mean that is its base. `cells` are the history's."""
    lags = [*_of_target(series, extent), *_of_year(series, extent)]
    for column in columns[1:]:
        lags += _of_other(series, column, len(columns) <= MANY_COLUMNS)
    lags += [*_of_calendar(series.clock, extent), *[Lag(AHEAD)] * (series.horizon > 1)]
    places = {column.name: _places(row) for column, row in zip(columns, cells, strict=True)}
    lags = [replace(lag, places=places[lag.column]) if lag.kind in ("mean", *CHANGES) else lag for lag in lags]
    return tuple(dict.fromkeys(_simplest(lag, series) for lag in lags))


def _places(values: Array) -> int:
    """Enough to show a hundredth of a small change."""
    changes = abs(np.diff(values[~np.isnan(values)]))
    return (
        int(np.clip(2 - np.floor(np.log10(np.quantile(changes[changes > 0], 0.1))), -100, 100)) if changes.any() else 0
    )


def warm_up(series: Series, extent: Extent) -> int:
    """The steps at the start of a series whose lags would be too incomplete to learn from."""
    if any(lag.kind == "year" for lag in series.lags):
        return 53 * series.season
    return max([min(3, extent.steps // 8), *(season for season in extent.seasons if extent.holds(season, 3))])


def _of_target(series: Series, extent: Extent) -> Iterator[Lag]:
    name, season = series.target, series.season
    recent = max(2, min(max(season + 1, 6) if season < MOST_RECENT else 8, extent.steps // 6))
    level = season if season > 1 else min(4, recent)
    yield from (Lag("latest", name), Lag("mean", name, level))
    yield from (Lag("latest", name, steps) for steps in range(1, recent))
    for steps, times in [(4 * level, 3), (16 * level, 10)]:  # a long mean moves so seldom that it fits by luck
        if extent.holds(steps, times):
            yield Lag("mean", name, steps)
    for cycle in extent.seasons:
        for count in (count for count in (1, 2, 3) if count == 1 or extent.holds(cycle, 3 * count)):
            yield from (Lag("before", name, count * cycle, cycle), Lag("latest", name, count * cycle))
    yield Lag("change", name, max(3 * level, 24), series.stride)
    yield Lag("change", name, LATELY, series.stride)


def _of_year(series: Series, extent: Extent) -> Iterator[Lag]:
    """A holiday falls on last year's weekday, or on its date.

    The date's weekday shifts by one day or two, so only its change from the week before means the same every year.
    """
    week = series.season
    if series.clock.per_day == 1 and week > 1 and extent.holds(52 * week, 3):
        yield from (Lag("before", series.target, weeks * week, week) for weeks in (52, 53))
        yield Lag("year", series.target, period=week)
        yield Lag("mean", series.target, 4 * week, earlier=52 * week)  # the level that those stood on


def _of_other(series: Series, column: Column, in_full: bool) -> Iterator[Lag]:
    name = column.name
    if name in series.known:
        yield Lag("before", name)
        if in_full and series.season > 1:
            yield Lag("before", name, series.season)
    yield Lag("latest", name)
    if in_full and column.is_number:
        yield from (Lag("latest", name, 1), Lag("latest", name, 2), Lag("mean", name, max(series.season, 6)))


def _of_calendar(clock: Clock, extent: Extent) -> Iterator[Lag]:
    if not extent.seasons or not clock.is_dated:
        return
    if clock.unit == "month":
        yield Lag("month")
        if clock.step == 1 and extent.holds(12, 4):
            yield from (Lag("working_days", steps=steps) for steps in (0, 1, 12))
        return
    if clock.per_day > 1:
        yield Lag("hour")
    if clock.per_day and len(extent.seasons) > (clock.per_day > 1):
        yield Lag("weekday")
    days = 7 * extent.steps / extent.seasons[-1] if clock.per_day else extent.steps * clock.step / DAY
    if days >= 1.5 * 365:
        yield Lag("day_of_year")


def _simplest(lag: Lag, series: Series) -> Lag:
    """One step ahead, two kinds of lag can mean the same reading."""
    if series.horizon == 1 and lag.kind == "before" and lag.steps:
        return Lag("latest", lag.column, lag.steps - 1)
    return lag


def attributes_for(series: Series, columns: Sequence[Column]) -> list[Attribute]:
    """Each lag as an attribute that reads a fact as its column did. Ranges are still to be fitted."""
    by_name, taken, attributes = {column.name: column for column in columns}, {*series.columns, *series.keys}, []
    for lag in series.lags:
        name = "_".join(filter(None, [lag.column, *_words(lag, series).split()]))
        while name in taken:
            name += "_"
        taken.add(name)
        source = by_name.get(lag.column) or Column(name, CYCLES.get(lag.kind, ()))
        attribute = (
            source if isinstance(source, Attribute) else Attribute(name, source.labels, notation=source.notation)
        )
        attributes.append(replace(attribute, name=name))
    return attributes


def wording_for(series: Series, attributes: Sequence[Attribute], given: Mapping[str, Wording]) -> dict[str, Wording]:
    """The given wording, with a question for each lag. A lag has its column's unit, cost and meanings."""
    worded = {
        attribute.name: replace(given.get(lag.column) or Wording(), question=_question(lag, series), advice={})
        for lag, attribute in zip(series.lags, attributes, strict=True)
    }
    return {**given, **worded}


def _words(lag: Lag, series: Series) -> str:
    span, single = series.clock.span, series.horizon == 1
    if lag.kind == AHEAD:
        return f"{series.clock.noun}s ahead"
    if lag.kind in CALENDAR:
        return f"{lag.kind} {span(lag.steps)} before" if lag.steps else lag.kind
    if lag.kind == "latest" and single:
        return f"{span(lag.steps + 1)} before"
    if lag.kind == "latest":
        return f"{span(lag.steps)} before latest" if lag.steps else "latest"
    if lag.kind == "year":
        return "weekly change 1 year before"
    if lag.kind == "before":
        at_least = "at least " * (lag.steps < series.horizon and lag.column not in series.known)
        return f"{at_least}{span(lag.steps)} before" if lag.steps else "then"
    if lag.earlier:
        return f"mean of {span(lag.steps)} 1 year earlier"
    return f"mean of {span(lag.steps)}" if lag.kind == "mean" else f"mean change in {span(lag.steps)}"


def _question(lag: Lag, series: Series) -> str:
    words, span = _words(lag, series).replace("_", " "), series.clock.span
    if lag.kind == AHEAD:
        return f"How many {words} is the forecast?"
    if lag.kind == "working_days":
        return f"How many days from Monday to Friday has the month{f' {span(lag.steps)} before' * bool(lag.steps)}?"
    if lag.kind in CALENDAR:
        return f"Which {words} is the forecast for?"
    if lag.kind == "mean":
        when = ", one year earlier" * bool(lag.earlier)
        return f"What was the mean {lag.column} over the latest {span(lag.steps)}{when}?"
    if lag.kind == "year":
        return f"By how much did {lag.column} rise in the week up to that date last year?"
    if lag.kind == "change":
        return f"How much has {lag.column} moved in {span(lag.period)}, on average over the latest {span(lag.steps)}?"
    fixed = {"then": f"What will {lag.column} be then?", "latest": f"What is the latest {lag.column}?"}
    return fixed.get(words, f"What was {lag.column} {words.replace('latest', 'the latest')}?")
