"""`nnes.compare_and_write`: a comparison, with its learning curves in a picture or a table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from nnes.errors import UsageError
from nnes.evaluation.compare import PUBLISHED, Comparing, Comparison, Curves, compare
from nnes.files import writing
from nnes.knowledge.store import PathLike
from nnes.operations.charts import Graph, Series
from nnes.operations.pictures import check_picture, save_picture
from nnes.operations.plotting import goal_line
from nnes.options import updated

CURVE_COLUMNS = {"way": str, "seed": int, "fold": int, "curve": str, "step": int, "value": float}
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


def compare_and_write(
    table: Any, output: PathLike | None = None, curves: PathLike | None = None, force: bool = False, **options: Any
) -> Comparison:
    """As `nnes.compare`, and overlay the curves in `output`, a picture, or list them in `curves`, a CSV file."""
    if output:
        check_overlay(options)
        check_picture(output)
    if curves and Path(curves).suffix.lower() != ".csv":
        raise UsageError(f"The curves are written as CSV, so {curves} should end with .csv.")
    with ExitStack() as files:  # a file that cannot be written is refused at the start
        picture, sheet = (files.enter_context(writing(path, force)) if path else None for path in (output, curves))
        comparison = compare(table, **options)
        if picture:
            save_picture([overlay(comparison)], comparison.table, picture)
        if sheet:
            pl.concat(_curve_frames(comparison.curves)).write_csv(sheet)
    return comparison


def check_overlay(options: Mapping[str, Any]) -> None:
    if not set(updated(Comparing(), {"only": options.get("only") or options.get("method")}).only) & set(PUBLISHED):
        raise UsageError("Only bp, ga and gabp have curves to overlay. Add one of them to `only=`.")


def overlay(comparison: Comparison) -> Graph:
    """Each published method's error in its first run: the GA's best by generation, and after it BP's by epoch."""
    ways, series = [way for way in comparison.ways if way in PUBLISHED], []
    for way in ways:
        curves = next(run.curves for run in comparison.curves if run.way == way)
        errors = np.concatenate([curves[key] for key in ("ga_best", "bp_error") if key in curves])
        series.append(Series(NAMES[way], np.arange(len(errors)), errors))
    series += goal_line(comparison.ways[ways[0]]["settings"]["error_goal"], max(len(each.x) for each in series) - 1)
    return Graph("Training error on the first fold", "generations, then epochs", "error", series, errors=True)


def _curve_frames(runs: Sequence[Curves]) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema=CURVE_COLUMNS)
    for run in runs:
        for name, curve in run.curves.items():
            steps = np.arange(len(curve)) + name.startswith("ga_")  # BP's curve begins before its first epoch
            cells = run.way, run.seed, run.fold, name, steps, np.asarray(curve, float)
            yield pl.DataFrame(dict(zip(CURVE_COLUMNS, cells, strict=True))).cast({pl.Int32: pl.Int64})
