"""`nnes.plot`: an expert's learning curves, and its fit to held-out cases."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.errors import Error, UsageError, choices
from nnes.expert import Expert
from nnes.files import writing
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.operations.charts import Chart, Confusion, Graph, Series
from nnes.operations.pictures import check_picture, save_picture
from nnes.operations.risk_charts import calibration_charts, missing_curve_notes, precision_recall_charts, roc_charts
from nnes.progress import Progress, silent


class Plot(NamedTuple):
    expert: Expert
    charts: list[Chart]
    notes: list[str]


def plot(
    kb: KnowledgeBase,
    reference: str,
    output: PathLike | None = None,
    only: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Plot:
    """An expert's charts, or `only` one of the KINDS. They are drawn in `output`, a .png or .svg file."""
    if only and only not in KINDS:
        raise UsageError(f"`only=` cannot be '{only}'. {choices(only, KINDS)}")
    expert = kb.load(reference)
    notes = [] if only in ("curves", "fit") else list(missing_curve_notes(expert))
    title = f"{expert.name}@{expert.version}"
    charts = [chart for kind in ([only] if only else KINDS) for chart in KINDS[kind](expert)]
    if not charts:
        remedy = "Learn it from its table again." if only in (None, "curves", "fit") else "That chart needs classes."
        raise Error(f"{title} has no {only or 'curves or fit'} to draw. {' '.join(notes) or remedy}")
    shows_cases = only in (None, "fit") and any(target.is_number for target in expert.targets)  # a point for each
    if output is not None:
        check_picture(output)
        with writing(output, force, [kb.file] if shows_cases and expert.cases else []) as draft:
            progress("Drawing", 0)
            notes += save_picture(charts, title, draft)
    if shows_cases and expert.cases is None:
        notes.append("Desired against predicted values needs the cases, and this expert came without them.")
    return Plot(expert, charts, notes)


def learning_charts(expert: Expert) -> Iterator[Graph]:
    curves, goal = expert.record.curves, expert.record.work.get("error_goal")
    measure = "cost" if goal is None else "error"  # only the published methods have a goal, and one error throughout
    if fitness := _by_generation(curves, ga_best="best", ga_mean="mean"):
        yield Graph("GA fitness (lower is fitter)", "generation", measure, fitness, errors=True)
    if counts := _by_generation(curves, ga_above="above", ga_below="below"):
        yield Graph("GA individuals above and below mean fitness", "generation", "individuals", counts)
    if len(errors := curves.get("bp_error", ())):
        # The default learner keeps an even sample of its curve, where the published methods keep every epoch.
        unit, x = ("% done", np.linspace(0, 100, len(errors))) if goal is None else ("epoch", np.arange(len(errors)))
        series = [Series(measure, x, np.asarray(errors)), *goal_line(goal, len(errors) - 1)]
        yield Graph("BP on the training cases", unit, measure, series, errors=True)


def fit_charts(expert: Expert) -> Iterator[Chart]:
    """Held-out answers. Those for a value are among the private cases, which an expert may have come without."""
    for name, score in expert.record.held_out.items():
        if "confusion" in score:
            yield Confusion.of(f"{name}, held out", score)
    for name, (desired, predicted) in (expert.cases.held_out() if expert.cases else {}).items():
        ends = np.array([min(desired.min(), predicted.min()), max(desired.max(), predicted.max())])
        series = [Series("exact", ends, ends, "guide"), Series("cases", desired, predicted, "points")]
        yield Graph(f"{name}, held out", "desired", "predicted", series)


def _by_generation(curves: Mapping[str, Array], **labels: str) -> list[Series]:
    present = {label: curves[key] for key, label in labels.items() if len(curves.get(key, ()))}
    return [Series(label, np.arange(1, len(curve) + 1), curve) for label, curve in present.items()]


def goal_line(goal: float | None, end: int) -> list[Series]:
    return [Series("goal", np.array([0, end]), np.array([goal, goal]), "guide")] if goal else []


KINDS: dict[str, Callable[[Expert], Iterator[Chart]]] = {
    "curves": learning_charts,
    "fit": fit_charts,
    "roc": roc_charts,
    "precision-recall": precision_recall_charts,
    "calibration": calibration_charts,
}
