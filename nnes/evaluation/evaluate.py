"""`nnes.evaluate`: score an expert on a table, or cross-validate a learning method."""

from concurrent.futures import Executor
from typing import Any

from nnes.errors import UsageError
from nnes.evaluation.fold_runs import FoldResult, FoldRun, fold_notes, pooled, pooled_guesses, run_folds, tested_truth
from nnes.evaluation.folds import CrossValidation, Folding, folds_of
from nnes.evaluation.scoring import Evaluation, score_expert
from nnes.evaluation.series import backtest_series, score_forecaster
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.forecasting.detection import is_series
from nnes.learning.sources import gather
from nnes.metrics.scores import Score, headlines, score, score_beside, with_r2_against
from nnes.options import updated
from nnes.progress import Progress, silent
from nnes.training.workers import workers


def evaluate(subject: Any, table: Any = None, *, progress: Progress = silent, **options: Any) -> Evaluation:
    """`evaluate(expert, table)` scores an expert on solved cases; its keywords are those of `Expert.predict`.

    `evaluate(table)` repeats all of learning in each fold. Its keywords are those of `nnes.learn`, with `folds` (a
    number, or "loo").
    """
    if isinstance(subject, Expert) != (table is not None):
        raise UsageError("Give a table alone to cross-validate, or an expert and then a table to score the expert.")
    if isinstance(subject, Forecaster):
        return score_forecaster(subject, table, progress, **options)
    if table is not None:
        return score_expert(subject, table, progress, **options)
    folding = updated(Folding(), {"folds": options.pop("folds", None)})
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        cases, recipe = gather(subject, **options)
        if is_series(cases, recipe):
            return backtest_series(cases, recipe, folding, executor, progress)
        return cross_validate(folds_of(cases, recipe, folding), executor, progress)


def cross_validate(plan: CrossValidation, executor: Executor | None, progress: Progress) -> Evaluation:
    given, folds = plan.prepared.recipe.settings, plan.folds
    runs = [FoldRun(fold, settings) for settings in (given, {**given, "method": "linear"}) for fold in folds]
    results = [each["network"] for each in run_folds(runs, executor, progress)]
    ours, linear = results[: len(folds)], results[len(folds) :]
    answers = zip(pooled(plan, ours), tested_truth(plan), pooled_guesses(plan), pooled(plan, linear), strict=True)
    return Evaluation(
        table=plan.prepared.table.origin,
        scores={
            target.name: with_r2_against(score_beside(*each), variance)
            for target, each, variance in zip(plan.prepared.dataset.targets, answers, plan.variances, strict=True)
        },
        notes=fold_notes(plan, ours),
        how=plan.how,
        folds=_by_fold(plan, ours),
        ignored=plan.prepared.ignored,
        settings=plan.settings.as_dict(),
    )


def _by_fold(plan: CrossValidation, results: list[FoldResult]) -> list[dict[str, Score]]:
    truth = plan.prepared.dataset.truth
    return [
        {
            each.target.name: headlines(score(each, row[test]), "cases")
            for each, row in zip(result.verdicts, truth, strict=False)
        }
        for result, (_, test) in zip(results, plan.splits, strict=True)
    ]
