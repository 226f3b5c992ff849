"""`nnes.evaluate`: score an expert on a table, or cross-validate a way of learning."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from nnes.errors import UsageError
from nnes.evaluation.examination import Evaluation, examine
from nnes.evaluation.folds import Folded, Folding, fold_table
from nnes.evaluation.trials import Outcome, Trial, fold_notes, pooled, pooled_guesses, run_trials, tested_truth
from nnes.expert import Expert
from nnes.metrics.scores import HEADLINES, Score, score, score_beside
from nnes.options import updated
from nnes.progress import Progress, silent
from nnes.training.workers import workers


def evaluate(subject: Any, table: Any = None, *, progress: Progress = silent, **options: Any) -> Evaluation:
    """`evaluate(expert, table)` scores an expert on solved cases; its keywords are those of `Expert.predict`.

    `evaluate(table)` repeats all of learning in each fold. Its keywords are those of `nnes.learn`, with `folds` (a
    number, or "loo") and `split` ("stratified" or "row").
    """
    if isinstance(subject, Expert) != (table is not None):
        raise UsageError("Give a table alone to cross-validate, or an expert and then a table to score the expert.")
    if table is not None:
        return examine(subject, table, progress, **options)
    folding = updated(Folding(), {key: options.pop(key, None) for key in ("folds", "split")})
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        return cross_validate(fold_table(subject, folding, options), executor, progress)


def cross_validate(folded: Folded, executor: Executor | None, progress: Progress) -> Evaluation:
    given, folds = folded.prepared.recipe.settings, folded.folds
    trials = [Trial(fold, settings) for settings in (given, {**given, "method": "linear"}) for fold in folds]
    outcomes = [each["network"] for each in run_trials(trials, executor, progress)]
    ours, linear = outcomes[: len(folds)], outcomes[len(folds) :]
    answers = zip(
        pooled(folded, ours), tested_truth(folded), pooled_guesses(folded), pooled(folded, linear), strict=True
    )
    return Evaluation(
        table=folded.prepared.table.origin,
        scores={target.name: score_beside(*each) for target, each in zip(folded.targets, answers, strict=True)},
        notes=fold_notes(folded, ours),
        how=folded.how,
        folds=_by_fold(folded, ours),
        ignored=folded.prepared.ignored,
        settings=folded.settings.as_dict(),
    )


def _by_fold(folded: Folded, outcomes: list[Outcome]) -> list[dict[str, Score]]:
    truth = folded.prepared.dataset.truth
    return [
        {
            each.target.name: _headlines(score(each, row[test]))
            for each, row in zip(outcome.verdicts, truth, strict=False)
        }
        for outcome, (_, test) in zip(outcomes, folded.splits, strict=True)
    ]


def _headlines(full: Mapping[str, Any]) -> Score:
    return {key: full[key] for key in ("cases", *HEADLINES) if key in full}
