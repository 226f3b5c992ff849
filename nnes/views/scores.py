"""Held-out scores."""

from collections.abc import Mapping
from typing import Any

from nnes.metrics.ranking import stored_bins
from nnes.views.blocks import Blocks, Gap, Table, Text
from nnes.views.formats import figure, percent

MEASURES = {
    "accuracy": ("accuracy", percent),
    "auc": ("ROC-AUC", lambda auc: "-" if auc is None else f"{auc:.3f}"),
    "log_loss": ("log loss", "{:.3f}".format),
    "rmse": ("RMSE", figure),
    "mae": ("MAE", figure),
    "r2": ("R²", lambda r2: "-" if r2 is None else f"{r2:z.3f}"),
}
NAIVE = {"same_as_last": "same as last", "same_as_last_season": "same as last season"}
RARE = 0.05  # a class with a smaller share of the cases hides inside the accuracy
MOST_RARE = 8
UNCOMMON = 0.2  # of two classes, one with a smaller share is an event whose risk matters more than the answer
LIKELIEST = 0.1  # the share of the cases that shows how well they are ranked


def scores_view(scores: Mapping[str, Mapping[str, Any]], heading: str = "held out") -> Blocks:
    """Each target's headline figures beside the simpler guesses', and how its rare classes fared."""
    for target, score in scores.items():
        yield from (Gap(), _beside_rivals(target, score, heading), *_rare_event(target, score), *_rare_recalls(score))


def classes_table(score: Mapping[str, Any]) -> Table:
    rows = [
        [label, f"{each['cases']:,}", percent(each["precision"]), percent(each["recall"])]
        for label, each in score["classes"].items()
    ]
    return Table(["class", "cases", "precision", "recall"], rows, "lrrr")


def _beside_rivals(target: str, score: Mapping[str, Any], heading: str) -> Table:
    keys = [key for key in MEASURES if key in score]
    rivals = {
        "this expert": score,
        "when it was learned": score.get("learned"),
        **{name: score.get(key) for key, name in NAIVE.items()},
        "a linear model": score.get("linear"),
        "always the commonest" if score["task"] == "class" else "always the mean": score.get("trivial"),
    }
    header = [f"{target}: {score['cases']:,} cases {heading}", *(MEASURES[key][0] for key in keys)]
    rows = [[name, *(MEASURES[key][1](rival.get(key)) for key in keys)] for name, rival in rivals.items() if rival]
    return Table(header, rows, "l" + "r" * len(keys), inset=True)


def _rare_event(target: str, score: Mapping[str, Any]) -> Blocks:
    """What a skilled expert is good for, where its accuracy can hardly beat always answering the commoner class."""
    if len(score.get("classes", ())) != 2 or not score.get("skilled"):
        return
    for label, bins in stored_bins(score).items():
        if bins.base_rate < UNCOMMON:
            top = abs(bins.flagged - LIKELIEST).argmin()
            yield Text(
                f"Only {percent(bins.base_rate)} of the cases are {target} = {label}, so accuracy says little.",
                inset=True,
            )
            yield Text(
                f"The {bins.flagged[top]:.0%} that it rated likeliest held {bins.recall[top]:.0%} of them, "
                f"at {bins.precision[top] / bins.base_rate:.1f} times the usual rate.",
                inset=True,
            )


def _rare_recalls(score: Mapping[str, Any]) -> Blocks:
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
