"""Recognise a column of dates or times, and choose the parts of it that tell something."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from nnes.arrays import Array, spaced
from nnes.cells import Labels, excerpt
from nnes.errors import TableError
from nnes.learning.kinds.evidence import Candidate, Evidence, Fitted
from nnes.learning.kinds.significance import differs_by_level, explained, has_lasting_trend
from nnes.learning.screening import DATE, are_enough_blanks, is_birth_date
from nnes.learning.timeline import OTHER_EVENT
from nnes.model.kinds.dates import PARTS, SEASONS, Date, Moments, is_blank
from nnes.model.rounding import rounded_range
from nnes.model.subjects import BIRTH, words_of
from nnes.model.time_units import CYCLES, DAY
from nnes.tables.categories import Categories

SAMPLE = 2000  # distinct cells
TIMED = 0.45  # where this share of the cells have a time, and none says 00:00, the others are at midnight
WHOLE_YEAR = 0.8  # the years that the cases must span before a season can be told from a trend
CASES_FOR_AN_HOUR = 40  # with fewer for each, the time of day is one number
YEAR_STEPS = 20  # the year is rounded down to between this and ten times as many steps
AMBIGUOUS = "a date whose day and month could be either way round; write it as year-month-day"


def recognise(candidate: Candidate) -> Date | None:
    if not isinstance(candidate.parsed, Categories) or not (
        candidate.asked or candidate.reason == DATE or is_birth_date(candidate.parsed)
    ):
        return None
    name, column = candidate.name, candidate.table.column(candidate.name)
    born_by = date.today().year if BIRTH.search(words_of(name)) else None
    if column.dtype == pl.Datetime:
        timed = column.dt.time().drop_nulls().n_unique() > 1
        return Date(name, timed=timed, born_by=born_by)
    labels = candidate.parsed.labels
    cells = [labels[index] for index in spaced(len(labels), SAMPLE).tolist()]
    day_first = _day_first(cells)
    moments = Date(name, day_first=day_first is not False).moments(cells)
    read = ~np.isnan(moments.seconds)
    dated, timed = bool(moments.has_date[read].sum() > read.sum() / 2), bool(moments.has_time[read].any())
    spells_midnight = (moments.has_time & (moments.seconds % DAY == 0)).any()
    midnight = bool(
        timed
        and not spells_midnight
        and moments.has_time[read].mean() >= TIMED
        and any(":" not in each for each in labels)
    )
    return Date(name, day_first=day_first, dated=dated or not timed, timed=timed, midnight=midnight, born_by=born_by)


def _day_first(cells: Sequence[str]) -> bool | None:
    """The order that reads more cells. If both read all, a day that never varies shows a monthly record."""
    both = {first: Date("", day_first=first).moments(cells) for first in (True, False)}
    unread = {first: np.isnan(moments.seconds).sum() for first, moments in both.items()}
    if unread[True] != unread[False]:
        return bool(unread[True] < unread[False])
    monthly = [first for first, moments in both.items() if np.nansum(moments.part("day")) == 0]
    if len(monthly) == 1:
        return monthly[0]
    return True if all(cell.count(".") > 1 for cell in cells) else None


def fit(column: Date, cells: Sequence[str], codes: Array, evidence: Evidence) -> Fitted | str:
    distinct = column.moments(cells)
    unread = [cells[index] for index in np.flatnonzero(np.isnan(distinct.seconds)).tolist()]
    faults = {excerpt(cell): fault for cell in unread if (fault := column.fault(cell))}
    if len(faults) > len(cells) / 5:
        return _unreadable(column, *next(iter(faults.items())), evidence.insisted)
    moments, blanks = distinct.take(codes), np.array(list(map(is_blank, cells)))[codes]
    column = replace(column, blank=bool(blanks.any()) and are_enough_blanks(blanks, False))
    named = [PARTS[place] for place in map(Labels(PARTS).find, evidence.named) if place is not None]
    named = [part for part in named if np.isfinite(moments.part(part)).any()]
    if not (used := tuple(dict.fromkeys([*_chosen_parts(column, moments, blanks, evidence), *named]))):
        return f"a {'date' if column.dated else 'time'} that tells nothing here"
    column = replace(column, used=used, unseen=tuple(_unseen(moments, set(used) - set(named))))
    if "year" in used:
        column = _with_years(column, moments.year, evidence.individuals)
    notes = [f"In '{column.name}', '{cell}' {fault}, so it counts as unknown." for cell, fault in faults.items()]
    return Fitted(column, column.facts_of(distinct, cells)[:, codes], tuple(notes[:3]))


def _unreadable(column: Date, cell: str, fault: str, insisted: bool) -> str:
    if insisted:
        raise TableError(f"In column '{column.name}', '{cell}' {fault}. Write the dates as year-month-day.")
    return AMBIGUOUS if fault.startswith("could") else "a date that is written in several ways"


def _chosen_parts(column: Date, moments: Moments, blanks: Array, evidence: Evidence) -> tuple[str, ...]:
    """A part that tells nothing would only add noise. If none tells, but the column must be kept, all are used."""
    residuals, years = evidence.residuals, moments.year
    if has_year := _year_tells(column, years, residuals):
        residuals = residuals - explained([years], residuals)
    cycles = dict(_cycles(column, moments))
    telling = [name for name, ways in cycles.items() if any(differs_by_level(each, residuals) for each in ways)]
    if not telling and not has_year and (evidence.insisted or not evidence.others.attributes):
        telling, has_year = list(cycles), not cycles and _varies(years)
    if not telling and not has_year and column.blank and differs_by_level(blanks.astype(float), residuals):
        return ("year",) if np.isfinite(years).any() else ("time of day",)  # any one part shows that it is blank
    forms = {"month": _season, "weekday": lambda *_: ["weekday"], "hour": _hour}
    return (*(part for name in telling for part in forms[name](moments, residuals)), *["year"] * has_year)


def _year_tells(column: Date, years: Array, residuals: Array) -> bool:
    """The date of a birth or of manufacture gives an age, for which later rows are no test."""
    if not _varies(years):
        return False
    if column.born_by is not None or OTHER_EVENT.search(column.name):
        return differs_by_level(_fifths(years), residuals)
    return has_lasting_trend(years, residuals)


def _cycles(column: Date, moments: Moments) -> Iterator[tuple[str, list[Array]]]:
    """The cycles that the cases go through, each in fine steps and in coarse ones. A date of birth has none."""
    if column.born_by is not None:
        return
    month, weekday, hour = map(moments.part, CYCLES)
    if _varies(month) and np.nanmax(moments.year) - np.nanmin(moments.year) >= WHOLE_YEAR:
        yield "month", [month, (month + 1) % 12 // 3]
    if _varies(weekday) and _varies(moments.part("day")):  # the first of each month has a weekday only by chance
        yield "weekday", [weekday, weekday // 5]
    if _varies(hour):
        yield "hour", [hour, hour // 6]


def _hour(moments: Moments, _: Array) -> list[str]:
    hours = moments.part("hour")
    hours = hours[np.isfinite(hours)]
    return ["hour" if len(hours) >= CASES_FOR_AN_HOUR * len(np.unique(hours)) else "time of day"]


def _season(moments: Moments, residuals: Array) -> list[str]:
    """By month, or smoothly through the year: whichever has the lower Bayesian information criterion."""
    month, angle = moments.part("month"), 2 * np.pi * moments.year
    by_month = [np.where(np.isnan(month), np.nan, month == each) for each in range(1, 12)]
    cases, criteria = residuals.shape[1], []
    for terms in (by_month, [np.cos(angle), np.sin(angle)]):
        errors = np.square(residuals - explained(terms, residuals)).mean(axis=1)
        criteria.append((cases * np.log(errors + 1e-12) + len(terms) * np.log(cases)).sum())
    return ["month"] if criteria[0] < criteria[1] or not _varies(moments.part("day")) else list(SEASONS)


def _varies(values: Array) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() < known.max())


def _fifths(values: Array) -> Array:
    return np.where(np.isnan(values), np.nan, np.nanquantile(values, np.arange(1, 5) / 5).searchsorted(values))


def _unseen(moments: Moments, used: set[str]) -> Iterator[str]:
    for name in (each for each in CYCLES if each in used):
        seen = set(np.unique(moments.part(name)).tolist())
        yield from (label for place, label in enumerate(CYCLES[name]) if place not in seen)


def _with_years(column: Date, years: Array, individuals: Array) -> Date:
    """The year is coarse, so that no stored figure is one case's date. A trend is trusted half its span ahead."""
    known = np.isfinite(years)
    span = float(np.ptp(years[known]))
    digits = 0 if column.born_by or not span else int(np.clip(-math.floor(math.log10(span / YEAR_STEPS)), 0, 9))
    low, high = rounded_range(np.floor(years[known] * 10**digits) / 10**digits, individuals[known])
    return replace(column, digits=digits, years=(low, round(high + (high - low) / 2, digits)))
