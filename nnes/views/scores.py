"""Held-out scores."""

from collections.abc import Mapping
from typing import Any

from nnes.views.blocks import Blocks, Gap, Table, Text
from nnes.views.formats import figure, percent

MEASURES = {
    "accuracy": ("accuracy", percent),
    "log_loss": ("log loss", "{:.3f}".format),
    "rmse": ("RMSE", figure),
    "mae": ("MAE", figure),
    "r2": ("R²", lambda r2: "-" if r2 is None else f"{r2:z.3f}"),
}
RARE = 0.05  # a class with a smaller share of the cases hides inside the accuracy
MOST_RARE = 8


def scores_view(scores: Mapping[str, Mapping[str, Any]], heading: str = "held out") -> Blocks:
    """Each target's headline figures beside the simpler guesses', and the recall of its rare classes."""
    for target, score in scores.items():
        keys = [key for key in MEASURES if key in score]
        trivial = "always the commonest" if score["task"] == "class" else "always the mean"
        rivals = {"this expert": score, "a linear model": score.get("linear"), trivial: score.get("trivial")}
        header = [f"{target}: {score['cases']:,} cases {heading}", *(MEASURES[key][0] for key in keys)]
        rows = [[name, *(MEASURES[key][1](rival[key]) for key in keys)] for name, rival in rivals.items() if rival]
        yield from (Gap(), Table(header, rows, "lrrr", inset=True))
        classes = score.get("classes", {}).items()
        rare = sorted((each["recall"], label) for label, each in classes if 0 < each["cases"] <= RARE * score["cases"])
        if rare:
            shown = rare if len(rare) <= MOST_RARE else [each for each in rare if each[0] < 1][:MOST_RARE] or rare[:1]
            recalls = ", ".join(f"{label} {recall:.0%}" for recall, label in shown)
            yield Text(f"Recall of the {'weakest ' * (len(shown) < len(rare))}rare classes: {recalls}", inset=True)


def score_rows(*scores: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """A row for each held-out measure, with a cell for each version."""
    return [
        [f"{target}: held-out {name}", *("-" if each is None else spelt(each) for each in figures)]
        for target in dict.fromkeys(target for score in scores for target in score)
        for key, (name, spelt) in MEASURES.items()
        for figures in [[score.get(target, {}).get(key) for score in scores]]
        if any(each is not None for each in figures)
    ]
