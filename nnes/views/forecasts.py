"""A forecaster's next steps, and what sets it apart from other experts."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from nnes.arrays import spaced
from nnes.errors import listing
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.time_units import WEEKDAYS
from nnes.views.blocks import Blocks, Gap, Note, Row, Table, Text
from nnes.views.formats import amount, count, figure, identity, percent, title
from nnes.views.scores import NAIVE

if TYPE_CHECKING:
    from nnes.operations.forecasting import Outlook

MOST_ROWS = 200
MOST_STEPS = 7  # in the table of errors by steps ahead


def forecast_data(outlook: "Outlook") -> dict[str, Any]:
    answers, series = outlook.answers, outlook.answers.series
    groups = [None] * len(answers) if answers.groups is None else answers.groups.tolist()
    columns = groups, outlook.sheet[series.time], answers.ahead.tolist(), answers.values.tolist()
    rows = zip(*columns, answers.intervals.tolist(), answers.notes.tolist(), strict=True)
    keys = ("group", "time", "ahead", "value", "interval", "note")
    return identity(outlook.expert) | {
        "target": series.target,
        "horizon": series.horizon,
        "forecasts": [dict(zip(keys, row, strict=True)) for row in rows],
        "charts": [chart.as_dict() for chart in outlook.charts],
        "notes": outlook.notes,
    }


def forecast_view(outlook: "Outlook") -> Blocks:
    expert, answers, series = outlook.expert, outlook.answers, outlook.answers.series
    unit = expert.words(series.target).unit
    measured, span = f"{series.target}, in {unit}," if unit else series.target, series.clock.span(series.horizon)
    what = f" forecasts {measured} for the next {_span(span)}."
    yield from (Text((title(expert), "result"), what), Gap())
    places = outlook.sheet[:MOST_ROWS, : len(series.keys)]
    rows: list[Row] = [
        [
            *map(str, place),
            (amount(value, expert.targets[0]), "result"),
            *(amount(end, expert.targets[0]) for end in ends),
        ]
        for place, value, ends in zip(places.rows(), answers.values, answers.intervals, strict=False)
    ]
    yield Table([*places.columns, "forecast", "90% low", "90% high"], rows, "l" * places.width + "rrr")
    if len(answers) > MOST_ROWS:
        yield Text(f"and {len(answers) - MOST_ROWS:,} more: write them to a file with ", ("`output=`", "setting"))
    yield from outlook.charts
    yield from map(Note, [*filter(None, dict.fromkeys(answers.notes.tolist())), *outlook.notes])


def _span(words: str) -> str:
    return words.removeprefix("1 ")


def series_data(expert: Expert) -> dict[str, Any]:
    """The part of `learn --json` that only a forecaster has."""
    if not isinstance(expert, Forecaster):
        return {}
    series = expert.series
    fields = {key: getattr(series, key) for key in ("time", "group", "horizon", "known")}
    return {"series": fields | {"step": series.clock.span(1), "season": series.season if series.season > 1 else None}}


def series_properties(expert: Expert) -> list[tuple[str, str]]:
    if not isinstance(expert, Forecaster):
        return []
    series, clock = expert.series, expert.series.clock
    days = f" ({listing(WEEKDAYS[day][:3] for day in clock.weekdays)})" * bool(clock.weekdays)
    season = f", with a season of {clock.span(series.season)}" * (series.season > 1)
    return [
        (
            "Series",
            f"a reading every {_span(clock.span(1))}{days}{f' for each {series.group}' * bool(series.group)}{season}",
        ),
        ("Horizon", f"{'up to ' * (series.horizon > 1)}{clock.span(series.horizon)} ahead"),
        ("Known ahead", listing(series.known)),
    ]


def steps_view(expert: Forecaster) -> Blocks:
    """How the held-out error grows with the steps ahead, and how to get a forecast."""
    series = expert.series
    score: Mapping[str, Any] = expert.record.held_out[series.target]
    steps, naive = score.get("steps", []), [key for key in NAIVE if score.get(key)]
    if len(steps) > 1:
        rows = [
            [
                series.clock.span(each["ahead"]),
                figure(each["mae"]),
                *(figure(each[key]["mae"]) for key in naive),
                percent(each["coverage"]),
            ]
            for each in map(steps.__getitem__, spaced(len(steps), MOST_STEPS))
        ]
        header = ["MAE, ahead by", "this expert", *(NAIVE[key] for key in naive), "inside interval"]
        yield from (Gap(), Table(header, rows, "l" + "r" * len(header), inset=True))
    yield Gap()
    yield Text(
        f"Tested on the latest {count(score['cases'], 'reading')}, {series.clock.span(series.horizon)} ahead: each was "
        "forecast after learning only from earlier ones."
    )
