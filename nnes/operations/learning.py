"""`nnes.learn_and_store`, and the expert of `demo`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nnes.cells import spell
from nnes.errors import UsageError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.forecasting.detection import is_series
from nnes.forecasting.learning import acquire_any
from nnes.forecasting.source import read_source
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.learning.sources import gather
from nnes.learning.starter import write_for_columns, write_starter
from nnes.progress import Progress, silent
from nnes.recipes.files import shipped
from nnes.recipes.recipe import Recipe
from nnes.tables.table import Table
from nnes.training.workers import workers


def learn(table: Any, *, progress: Progress = silent, **options: Any) -> Expert:
    """Learn an expert from a file, a recipe, a polars or pandas frame, or a dict of columns.

    The keywords mirror the flags: `name`, `target`, `ignore` and `types`, any setting such as `effort`, `seed` or
    `horizon`, any reading option such as `sheet`, and `jobs` or `scheduler`.
    `progress` is called with what is going on and the share that is done.
    """
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        return acquire_any(*gather(table, **options), progress, executor)


def learn_and_store(
    kb: KnowledgeBase,
    table: Any,
    name: str | None = None,
    write_recipe: PathLike | None = None,
    force: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Expert:
    """Learn as `nnes.learn` does, and store the expert. A bad name or place is refused before the training."""
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        cases, recipe = gather(table, name=name, **options)
        kb.check_saving(recipe.name)
        if write_recipe:
            source = str(table) if isinstance(table, str | os.PathLike) else "-"  # a frame, like a pipe, has no file
            starter = _write_series_starter if is_series(cases, recipe) else write_starter
            starter(cases, recipe, source, write_recipe, force)
        expert = acquire_any(cases, recipe, progress, executor)
    progress("Storing", 1)
    return kb.save(recipe.name, expert)


def _write_series_starter(table: Table, recipe: Recipe, source: str, path: PathLike, overwrite: bool) -> None:
    found = read_source(table, recipe)
    settings = {**recipe.settings, "order_by": found.series.time, "horizon": found.series.horizon}
    aside = tuple(name for name in found.ignored if name not in found.series.keys)
    write_for_columns(found.columns, replace(found.recipe, ignore=aside, settings=settings), source, path, overwrite)


def learn_demo(name: str, progress: Progress = silent) -> tuple[Expert, dict[str, str]]:
    """A shipped expert, learned without its first case, or a forecaster without its last reading; and that case."""
    table, recipe = gather(shipped()[name])
    if not table.rows:
        raise UsageError(f"{name} has rules and no cases to play the user. Try it yourself: learn {name}")
    kept_back = table.rows - 1 if is_series(table, recipe) else 0
    expert = acquire_any(table.take(np.arange(table.rows) != kept_back), recipe, progress)
    lags = expert.forecast().case(0) if isinstance(expert, Forecaster) else {}
    case = {column: spell(cell) for column, cell in (table.frame.row(kept_back, named=True) | lags).items()}
    with tempfile.TemporaryDirectory() as folder:
        return KnowledgeBase(Path(folder) / "demo.db").save(name, expert), case
