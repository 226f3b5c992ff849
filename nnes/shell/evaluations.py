"""Evaluations and comparisons on the screen."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nnes.errors import listing
from nnes.evaluation.compare import PUBLISHED, Comparison
from nnes.evaluation.examination import Evaluation
from nnes.shell.charts import Confusion
from nnes.shell.formats import count, figure, percent
from nnes.shell.scores import MEASURES, show_scores
from nnes.shell.screen import Screen
from nnes.shell.terminal_charts import show_confusion

MOST_FOLDS_SHOWN = 10
NAMES = {
    "bp": "BP",
    "ga": "GA",
    "gabp": "GA-BP",
    "default": "default learner",
    "rules": "rule-based",
    "cases": "case-based",
    "linear": "linear model",
    "trivial": "trivial guess",
}
WORK: dict[str, tuple[str, Callable[[float], str]]] = {
    "ga_evaluations": ("GA evaluations", "{:,.0f}".format),
    "bp_epochs": ("BP epochs", "{:,.0f}".format),
    "learning_seconds": ("learning s", "{:,.3f}".format),
    "answering_seconds": ("answer µs", lambda seconds: f"{seconds * 1e6:,.2f}"),
}


def show_evaluation(screen: Screen, evaluation: Evaluation) -> None:
    if evaluation.ignored:
        screen.say("Set aside: ", listing(f"{name} ({reason})" for name, reason in evaluation.ignored.items()))
    for target, score in evaluation.scores.items():
        show_scores(screen, {target: score}, "held out" if evaluation.folds else "answered")
        _show_folds(screen, [fold[target] for fold in evaluation.folds if fold])
        if score["task"] == "value":
            screen.say(f"  The 90% intervals held {percent(score['coverage'])} of the true values.")
        else:
            _show_classes(screen, target, score)
    screen.note(*evaluation.notes)


def _show_folds(screen: Screen, scores: list[Mapping[str, Any]]) -> None:
    if 1 < len(scores) <= MOST_FOLDS_SHOWN:
        key = "accuracy" if "accuracy" in scores[0] else "rmse"
        name, spell = MEASURES[key]
        screen.say(f"  Each fold's {name}: ", ", ".join(spell(score[key]) for score in scores))


def _show_classes(screen: Screen, target: str, score: Mapping[str, Any]) -> None:
    rows = [
        [label, f"{each['cases']:,}", percent(each["precision"]), percent(each["recall"])]
        for label, each in score["classes"].items()
    ]
    screen.say()
    screen.table(["class", "cases", "precision", "recall"], rows, align="lrrr")
    screen.say()
    show_confusion(screen, Confusion(target, list(score["classes"]), np.array(score["confusion"])))


def show_comparison(screen: Screen, comparison: Comparison) -> None:
    seeds = f", each learned with {count(comparison.repeats, 'seed')}" * (comparison.repeats > 1)
    screen.say("Compared on ", (comparison.table, "bold"), f", in {comparison.how}{seeds}.")
    _show_settings(screen, comparison.ways)
    for target in comparison.ways["trivial"]["scores"]:
        _show_quality(screen, target, {way: each["scores"][target] for way, each in comparison.ways.items()})
    _show_work(screen, {way: each for way, each in comparison.ways.items() if "runs" in each})


def _show_settings(screen: Screen, ways: Mapping[str, Mapping[str, Any]]) -> None:
    """Each published method after the first shows only the settings that the lines above it do not."""
    said: dict[str, Any] = {}
    screen.say()
    for way in (way for way in PUBLISHED if way in ways):
        new = {key: value for key, value in ways[way]["settings"].items() if said.get(key) != value}
        screen.say((NAMES[way], "bold"), f": {'as above' if said else ways[way]['shape']}, with ", (_spelt(new), "dim"))
        said |= new
    if "default" in ways:
        screen.say((NAMES["default"], "bold"), ": ", (_spelt(ways["default"]["settings"]), "dim"))


def _spelt(settings: Mapping[str, Any]) -> str:
    """As --set takes them."""
    lists = {key: ",".join(map(figure, value)) or "none" for key, value in settings.items() if isinstance(value, list)}
    return " ".join(f"{key}={value}" for key, value in {**settings, **lists}.items() if value is not None)


def _show_quality(screen: Screen, target: str, scores: Mapping[str, Mapping[str, Any]]) -> None:
    keys = [key for key in MEASURES if key in scores["trivial"]]
    header = [f"{target}: {scores['trivial']['cases']:,} cases held out", *(MEASURES[key][0] for key in keys)]
    rows = [[f"  {NAMES[way]}", *(_with_spread(score, key) for key in keys)] for way, score in scores.items()]
    screen.say()
    screen.table(header, rows, align="lrrr")


def _with_spread(score: Mapping[str, Any], key: str) -> str:
    spell = MEASURES[key][1]
    return spell(score[key]) + (f" ± {spell(score['spread'][key])}" if key in score["spread"] else "")


def _show_work(screen: Screen, ways: Mapping[str, Mapping[str, Any]]) -> None:
    rows = [
        [
            f"  {NAMES[way]}",
            *(spell(each[key]) if each.get(key) else "-" for key, (_, spell) in WORK.items()),
            f"{each['reached_goal']} of {each['runs']}" if "reached_goal" in each else "-",
        ]
        for way, each in ways.items()
    ]
    screen.say()
    screen.table(["mean of a run", *(name for name, _ in WORK.values()), "at goal"], rows, align="lrrrrr")
