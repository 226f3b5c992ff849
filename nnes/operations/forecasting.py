"""`nnes.forecast`: a stored forecaster's next steps, as a table and as charts."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nnes.arrays import spaced
from nnes.cells import excerpt
from nnes.expert import Expert
from nnes.files import writing
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.model.answer_columns import answered, free_name
from nnes.model.series.forecasts import Forecasts
from nnes.model.series.readings import ROOM
from nnes.operations.charts import Graph, Series
from nnes.operations.pictures import FORMATS, check_picture, save_picture
from nnes.tables.table import Table
from nnes.tables.write import write_table

MOST_DRAWN = 6  # series
FEWEST_SHOWN, MOST_SHOWN = 30, 500  # steps of history in a chart
TICKS = 4


class Outlook(NamedTuple):
    expert: Expert
    answers: Forecasts
    sheet: pl.DataFrame  # the series, the time and the steps ahead, then the columns that `predict` adds
    charts: list[Graph]
    notes: list[str]


def forecast(
    kb: KnowledgeBase,
    reference: str,
    table: Any = None,
    output: PathLike | None = None,
    force: bool = False,
    **reading: Any,
) -> Outlook:
    """The steps after the stored history, or after a table's. `output` is a picture, or a table as `predict` writes."""
    expert = kb.load(reference)
    found = outlook(expert, table, **reading)
    sources = [table if isinstance(table, str | os.PathLike) else None, kb.file]
    if output is not None and Path(output).suffix.lower() in FORMATS:
        check_picture(output)
        with writing(output, force, sources) as draft:
            found.notes.extend(save_picture(found.charts, f"{expert.name}@{expert.version}", draft))
    elif output is not None:
        write_table([found.sheet], output, force, sources, labels=found.answers.series.keys[1:])
    return found


def outlook(expert: Expert, table: Any = None, **reading: Any) -> Outlook:
    answers = expert.forecast(table, **reading)
    codes = np.unique(answers.keys // ROOM)
    notes = [f"Only the first {MOST_DRAWN} of the {len(codes):,} series are drawn."] * (len(codes) > MOST_DRAWN)
    charts = [_chart(expert, answers, code) for code in codes[:MOST_DRAWN].tolist()]
    return Outlook(expert, answers, _sheet(answers), charts, [*answers.table_notes, *notes])


def _sheet(answers: Forecasts) -> pl.DataFrame:
    series = answers.series
    columns = {} if answers.groups is None else {str(series.group): answers.groups.tolist()}
    texts = series.clock.texts(*answers.history.local_times(series.clock, answers.keys))
    columns[series.time] = texts if series.clock.is_dated else answers.times.tolist()
    columns[free_name("ahead", list(columns))] = answers.ahead.tolist()
    return answered(Table(pl.DataFrame(columns)), answers)


def _chart(expert: Expert, answers: Forecasts, code: int) -> Graph:
    """The latest readings, then the forecast. Its lines start from the last reading, so that one step shows too."""
    series, history, rows = answers.series, answers.history, answers.keys // ROOM == code
    origin, ahead = answers.keys[rows][0] - 1, np.append(0, answers.ahead[rows])
    shown = np.clip(max(3 * series.season, 4 * series.horizon), FEWEST_SHOWN, max(MOST_SHOWN, series.horizon))
    past = history.take(history.solved & (history.keys > origin - shown) & (history.keys <= origin))
    values, low, high = (np.append(past.cells[0, -1], each[rows]) for each in (answers.values, *answers.intervals.T))
    lines = [
        Series("readings", past.keys - origin, past.cells[0]),
        Series("forecast", ahead, values),
        Series("90% high", ahead, high, "guide"),
        Series("90% low", ahead, low, "guide"),
    ]
    places = past.keys[0] - origin + spaced(int(origin - past.keys[0]) + series.horizon + 1, TICKS)
    labels = series.clock.texts(*history.local_times(series.clock, origin + places))
    title = series.target + (f", {series.group} = {excerpt(history.groups[code])}" if series.group else "")
    ticks = [(place, label[:16]) for place, label in zip(places.tolist(), labels, strict=True)]  # to the minute
    return Graph(title, series.time, expert.words(series.target).unit or series.target, lines, x_ticks=ticks)
