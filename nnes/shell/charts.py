"""Each chart as plain data, which the terminal and the picture files both draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Array
    y: Array
    style: str = "line"  # or "points", or "guide" for a faint line to judge the others by


@dataclass(frozen=True, eq=False)
class Graph:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    errors: bool = False  # they span orders of magnitude

    @property
    def heights(self) -> Array:
        return np.concatenate([each.y for each in self.series])

    @property
    def log_ticks(self) -> list[float]:
        """Round heights to mark on a logarithmic axis; none where an even one serves."""
        low, high = float(self.heights.min()), float(self.heights.max())
        if not (self.errors and 0 < low < high / 10):
            return []
        powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
        ticks = [factor * 10.0**power for power in powers for factor in ((1, 2, 5) if len(powers) < 4 else (1,))]
        return [tick for tick in ticks if low <= tick <= high]


@dataclass(frozen=True, eq=False)
class Confusion:
    title: str
    labels: Sequence[str]
    counts: Array  # (true classes, answers)


Chart = Graph | Confusion


def as_data(chart: Chart) -> dict[str, Any]:
    if isinstance(chart, Confusion):
        return {"title": chart.title, "labels": chart.labels, "confusion": chart.counts.tolist()}
    series = {each.label: {"x": each.x.tolist(), "y": each.y.tolist()} for each in chart.series}
    return {"title": chart.title, "x": chart.x_label, "y": chart.y_label, "series": series}


def learning_charts(expert: Expert) -> Iterator[Graph]:
    curves, goal = expert.record.curves, expert.record.work.get("error_goal")
    measure = "cost" if goal is None else "error"  # only the published methods have a goal, and one error throughout
    if fitness := _by_generation(curves, ga_best="best", ga_mean="mean"):
        yield Graph("GA fitness (lower is fitter)", "generation", measure, fitness, errors=True)
    if census := _by_generation(curves, ga_above="above", ga_below="below"):
        yield Graph("GA individuals above and below mean fitness", "generation", "individuals", census)
    if len(errors := curves.get("bp_error", ())):
        # The default learner keeps an even sample of its curve, where the published methods keep every epoch.
        unit, x = ("% done", np.linspace(0, 100, len(errors))) if goal is None else ("epoch", np.arange(len(errors)))
        series = [Series(measure, x, np.asarray(errors)), *_goal(goal, len(errors) - 1)]
        yield Graph("BP on the training cases", unit, measure, series, errors=True)


def fit_charts(expert: Expert) -> Iterator[Chart]:
    """Held-out answers. Those for a value are among the private cases, which an expert may have come without."""
    for name, score in expert.record.held_out.items():
        if "confusion" in score:
            yield Confusion(f"{name}, held out", list(score["classes"]), np.array(score["confusion"]))
    for name, (desired, predicted) in (expert.cases.held_out() if expert.cases else {}).items():
        ends = np.array([min(desired.min(), predicted.min()), max(desired.max(), predicted.max())])
        series = [Series("exact", ends, ends, "guide"), Series("cases", desired, predicted, "points")]
        yield Graph(f"{name}, held out", "desired", "predicted", series)


def overlay(runs: Mapping[str, Mapping[str, Array]], goal: float | None) -> Graph:
    """Each method's error: the GA's best by generation, and after it BP's by epoch."""
    paths = {
        name: np.concatenate([curves[key] for key in ("ga_best", "bp_error") if key in curves])
        for name, curves in runs.items()
    }
    series = [Series(name, np.arange(len(path)), path) for name, path in paths.items()]
    series += _goal(goal, max(map(len, paths.values())) - 1)
    return Graph("Training error on the first fold", "generations, then epochs", "error", series, errors=True)


def _by_generation(curves: Mapping[str, Array], **labels: str) -> list[Series]:
    present = {label: curves[key] for key, label in labels.items() if len(curves.get(key, ()))}
    return [Series(label, np.arange(1, len(curve) + 1), curve) for label, curve in present.items()]


def _goal(goal: float | None, end: int) -> list[Series]:
    return [Series("goal", np.array([0, end]), np.array([goal, goal]), "guide")] if goal else []
