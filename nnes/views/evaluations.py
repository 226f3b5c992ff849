"""Evaluations, and comparisons of ways of learning."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from nnes.evaluation.compare import PUBLISHED, Comparison
from nnes.evaluation.scoring import Evaluation
from nnes.expert import Expert
from nnes.operations.charts import Confusion
from nnes.operations.comparing import NAMES
from nnes.views.blocks import Blocks, Gap, Note, Table, Text
from nnes.views.formats import count, figure, identity, percent, set_aside, title
from nnes.views.scores import MEASURES, classes_table, scores_view

MOST_FOLDS_SHOWN = 10
WORK: dict[str, tuple[str, Callable[[float], str]]] = {
    "ga_evaluations": ("GA evaluations", "{:,.0f}".format),
    "bp_epochs": ("BP epochs", "{:,.0f}".format),
    "learning_seconds": ("learning s", "{:,.3f}".format),
    "answering_seconds": ("answer µs", lambda seconds: f"{seconds * 1e6:,.2f}"),
}


def evaluation_data(evaluation: Evaluation, expert: Expert | None = None) -> dict[str, Any]:
    """`expert` is the one that was scored; a cross-validation has none."""
    data = {"target": list(evaluation.scores), "score": evaluation.score}
    if expert:
        drift = [asdict(shift) for shift in evaluation.drift]
        return identity(expert) | data | {"table": evaluation.table, "drift": drift, "notes": evaluation.notes}
    return data | {key: value for key, value in asdict(evaluation).items() if key not in ("scores", "drift")}


def evaluation_view(evaluation: Evaluation, expert: Expert | None = None) -> Blocks:
    table = evaluation.table
    yield Text(f"Scored {title(expert)} on {table}." if expert else f"Cross-validated {table} in {evaluation.how}.")
    if evaluation.ignored:
        yield Text("Set aside: ", set_aside(evaluation.ignored))
    for target, score in evaluation.scores.items():
        yield from scores_view({target: score}, "answered" if expert else "held out")
        yield from _folds([fold[target] for fold in evaluation.folds if fold])
        if score["task"] == "value":
            yield Text(f"The 90% intervals held {percent(score['coverage'])} of the true values.", inset=True)
        else:
            yield from (Gap(), classes_table(score), Confusion.of(target, score))
    yield from map(Note, evaluation.notes)


def _folds(scores: list[Mapping[str, Any]]) -> Blocks:
    if 1 < len(scores) <= MOST_FOLDS_SHOWN:
        key = "accuracy" if "accuracy" in scores[0] else "rmse"
        name, spell = MEASURES[key]
        yield Text(f"Each fold's {name}: ", ", ".join(spell(score[key]) for score in scores), inset=True)


def comparison_view(comparison: Comparison) -> Blocks:
    ways, seeds = comparison.ways, f", each learned with {count(comparison.repeats, 'seed')}" * (comparison.repeats > 1)
    yield Text("Compared on ", (comparison.table, "strong"), f", in {comparison.how}{seeds}.")
    yield from (Gap(), *_settings(ways))
    for target in ways["trivial"]["scores"]:
        yield from (Gap(), _quality(target, {way: each["scores"][target] for way, each in ways.items()}))
    yield from (Gap(), _work({way: each for way, each in ways.items() if "runs" in each}))


def _settings(ways: Mapping[str, Mapping[str, Any]]) -> Blocks:
    """Each published method after the first shows only the settings that the lines above it do not."""
    said: dict[str, Any] = {}
    for way in (way for way in PUBLISHED if way in ways):
        new = {key: value for key, value in ways[way]["settings"].items() if said.get(key) != value}
        shape = "as above" if said else ways[way]["shape"]
        yield Text((NAMES[way], "strong"), f": {shape}, with ", (_spelt(new), "faint"))
        said |= new
    if "default" in ways:
        yield Text((NAMES["default"], "strong"), ": ", (_spelt(ways["default"]["settings"]), "faint"))


def _spelt(settings: Mapping[str, Any]) -> str:
    """As --set takes them."""
    lists = {key: ",".join(map(figure, value)) or "none" for key, value in settings.items() if isinstance(value, list)}
    return " ".join(f"{key}={value}" for key, value in {**settings, **lists}.items() if value is not None)


def _quality(target: str, scores: Mapping[str, Mapping[str, Any]]) -> Table:
    keys = [key for key in MEASURES if key in scores["trivial"]]
    header = [f"{target}: {scores['trivial']['cases']:,} cases held out", *(MEASURES[key][0] for key in keys)]
    rows = [[NAMES[way], *(_with_spread(score, key) for key in keys)] for way, score in scores.items()]
    return Table(header, rows, "l" + "r" * len(keys), inset=True)


def _with_spread(score: Mapping[str, Any], key: str) -> str:
    spell = MEASURES[key][1]
    return spell(score[key]) + (f" ± {spell(score['spread'][key])}" if key in score["spread"] else "")


def _work(ways: Mapping[str, Mapping[str, Any]]) -> Table:
    rows = [
        [
            NAMES[way],
            *(spell(each[key]) if each.get(key) else "-" for key, (_, spell) in WORK.items()),
            f"{each['reached_goal']} of {each['runs']}" if "reached_goal" in each else "-",
        ]
        for way, each in ways.items()
    ]
    return Table(["mean of a run", *(name for name, _ in WORK.values()), "at goal"], rows, "lrrrrr", inset=True)
