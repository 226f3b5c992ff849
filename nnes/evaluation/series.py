"""Evaluating forecasts: a stored forecaster's on a table, or those of a way of learning on a series' later readings."""

from concurrent.futures import Executor
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError, UsageError
from nnes.evaluation.folds import Folding
from nnes.evaluation.scoring import Evaluation, overlap_note
from nnes.forecaster import Forecaster
from nnes.forecasting.backtest import BLOCKS
from nnes.forecasting.learning import fit, score_notes
from nnes.forecasting.scores import backtest_score, block_scores, forecast_score
from nnes.forecasting.source import gap_notes, read_source
from nnes.metrics.scores import headlines
from nnes.model.series.engine import Regressions
from nnes.model.series.forecasts import Forecasts, joined, unusable_note
from nnes.model.series.lags import Lagger
from nnes.progress import Progress
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import resolve
from nnes.tables.table import Table
from nnes.threads import one_thread


def score_forecaster(
    expert: Forecaster, source: Any, progress: Progress, missing_ok: bool = False, **reading: Any
) -> Evaluation:
    """Each reading is forecast as `predict` would. One with too little before it for all its lags is left out."""
    table, series, target = expert.read(source, **reading), expert.series, expert.targets[0]
    progress("Answering", 0.1)
    rows, history, rejected = joined(series, expert.history_columns, expert.history, table, missing_ok)
    lagger = Lagger(series, expert.history_columns, history)
    rows = rows.take(rows.solved & ~np.isnan(lagger.target.age(rows.keys - series.horizon)))
    if not len(rows.keys):
        raise TableError(
            f"{table.origin} has no {target.name} with a reading {series.clock.span(series.horizon)} before it, to "
            "check a forecast by. For answers alone, use predict."
        )
    answers, truth = Forecasts(expert, lagger, rows.keys, np.full(len(rows.keys), series.horizon), []), rows.cells[0]
    linear = Regressions(series, expert.attributes)(answers.facts)
    mean = np.full(len(truth), np.nanmean(expert.history.cells[0] if expert.history else truth))
    score = forecast_score(series, answers.verdicts[0], answers.facts, truth, mean, linear)
    score["learned"] = headlines(dict(expert.record.held_out[target.name]), "cases")
    notes = [*table.notes, *unusable_note(table, rejected), *_overlap_notes(expert, rows.keys)]
    if left := table.rows - len(truth):
        notes.append(f"Left out {left:,} of {table.rows:,} rows, for having no reading or none early enough before it.")
    return Evaluation(table.origin, {target.name: score}, notes)


def _overlap_notes(expert: Forecaster, keys: Array) -> list[str]:
    history = expert.history
    if history is None or not (shared := np.isin(keys, history.keys[history.solved]).sum()):
        return []
    return [overlap_note(int(shared), len(keys), "at times")]


def backtest_series(
    table: Table, recipe: Recipe, folding: Folding, executor: Executor | None, progress: Progress
) -> Evaluation:
    if isinstance(folding.folds, str):
        raise UsageError(
            "A series is tested on blocks of later readings, so `folds='loo'` cannot apply. Give a number."
        )
    source, settings = read_source(table, recipe), resolve(recipe.settings)
    with one_thread():
        fitted = fit(source, settings, progress, executor, folding.folds or BLOCKS)
    series = fitted.series
    score, blocks = backtest_score(series, fitted.target, fitted.test), block_scores(series, fitted.target, fitted.test)
    return Evaluation(
        table=table.origin,
        scores={series.target: score},
        notes=[*source.notes, *gap_notes(series, source.history), *score_notes(series, score)],
        how=f"{len(blocks)} blocks of later {series.time}, each forecast {series.clock.span(series.horizon)} ahead",
        folds=[{series.target: each} for each in blocks],
        ignored=source.ignored,
        settings=settings.as_dict(),
    )
