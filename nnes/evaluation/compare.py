"""`nnes.compare`: trainers and kinds of reasoning side by side, on the same folds."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.evaluation.fold_runs import FoldResult, FoldRun, fold_notes, pooled, pooled_guesses, run_folds, tested_truth
from nnes.evaluation.folds import CrossValidation, Folding, plan_folds
from nnes.metrics.scores import HEADLINES, Score, score, trivial_score, with_r2_against
from nnes.model.outputs import Verdicts
from nnes.options import Kind, canonical, declared, number, one_of, option, updated, values
from nnes.progress import Progress, silent
from nnes.recipes.settings import Settings, resolve
from nnes.training.published.settings import Published, in_force
from nnes.training.search.settings import Search
from nnes.training.workers import workers

PUBLISHED = ("bp", "ga", "gabp")
# Each method's learner, and the kind of reasoning with which that learner's expert answers.
METHODS = {
    **{method: (method, "network") for method in PUBLISHED},
    "default": ("default", "network"),
    "rules": ("default", "rules"),
    "cases": ("default", "cases"),
    "linear": ("linear", "network"),
}
LEARNER_SETTINGS = {*declared(Search), *declared(Published)}
DEFAULT_LEARNER_ONLY = LEARNER_SETTINGS - declared(Published).keys()
WORK = ("ga_evaluations", "bp_epochs", "learning_seconds", "answering_seconds")


def _methods(given: Any) -> tuple[str, ...]:
    named = set(map(one_of(*METHODS).parse, (given.split(",") if isinstance(given, str) else given) or [""]))
    return tuple(method for method in METHODS if method in named)


@dataclass(frozen=True)
class Comparing(Folding):
    repeats: int = option(1, number(1, 1000, whole=True), "Seeds to learn each fold with")
    only: tuple[str, ...] = option(
        tuple(METHODS), Kind(f"some of {','.join(METHODS)}", _methods), "The methods to compare (default: all)"
    )


@dataclass(frozen=True)
class Curves:
    """One run's learning curves."""

    way: str
    seed: int
    fold: int  # from 1
    curves: Mapping[str, Array]


@dataclass(frozen=True)
class Comparison:
    """`ways` is plain data, by method. Scores are means over the seeds, and work is the mean of a run."""

    table: str
    how: str  # the folds, in words
    repeats: int
    ways: dict[str, dict[str, Any]]
    curves: list[Curves]
    notes: list[str]


def compare(table: Any, *, progress: Progress = silent, **options: Any) -> Comparison:
    """Cross-validate BP, the GA, GA-BP, the default learner, its rules, its nearest cases and a linear model.

    The keywords are those of `nnes.evaluate`, with `repeats` and `only`. Settings go to the published methods, under
    the paper's preset unless another is given; those that only the default learner has go to it.
    """
    own = {key: options.pop(key, None) for key in declared(Comparing)}
    if method := options.pop("method", None):
        if own["only"]:
            raise UsageError("Give `only=` or `method=`, not both.")
        own["only"] = method
    comparing = updated(Comparing(), own)
    tuning = {canonical(key): options.pop(key) for key in list(options) if canonical(key) in LEARNER_SETTINGS}
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        plan = plan_folds(table, comparing, options)
        return _compare(plan, comparing, tuning, executor, progress)


def _compare(
    plan: CrossValidation,
    comparing: Comparing,
    tuning: Mapping[str, Any],
    executor: Executor | None,
    progress: Progress,
) -> Comparison:
    given = {**plan.prepared.recipe.settings, **tuning}
    learners = {METHODS[method][0]: _settings_for(METHODS[method][0], given) for method in comparing.only}
    resolved = {learner: resolve(settings) for learner, settings in learners.items()}
    seeds = [(plan.settings.seed + repeat) % 2**32 for repeat in range(comparing.repeats)]
    results = _results(plan, comparing.only, learners, seeds, executor, progress)
    methods = {
        method: _summary(plan, by_seed, method, resolved[METHODS[method][0]]) for method, by_seed in results.items()
    }
    methods["trivial"] = {"scores": _scores(plan, [pooled_guesses(plan)], trivial_score)}
    notes = fold_notes(plan, results[comparing.only[0]][seeds[0]])
    return Comparison(plan.prepared.table.origin, plan.how, len(seeds), methods, list(_curves(results)), notes)


def _settings_for(learner: str, given: Mapping[str, Any]) -> dict[str, Any]:
    if learner in PUBLISHED:
        kept = given.keys() - DEFAULT_LEARNER_ONLY
        return {"preset": "paper"} | {key: given[key] for key in kept} | {"method": learner}
    kept = given.keys() - declared(Published) - {"preset", "method"}
    return {key: given[key] for key in kept} | ({"method": learner} if learner == "linear" else {})


def _results(
    plan: CrossValidation,
    methods: Sequence[str],
    learners: Mapping[str, Mapping[str, Any]],
    seeds: Sequence[int],
    executor: Executor | None,
    progress: Progress,
) -> dict[str, dict[int, list[FoldResult]]]:
    """By method, seed and fold. The methods that share a learner share its experts."""
    kinds = {
        learner: {METHODS[method][1]: method for method in methods if METHODS[method][0] == learner}
        for learner in learners
    }
    keys = [(learner, seed, fold) for fold in plan.folds for seed in seeds for learner in learners]
    runs = [FoldRun(fold, {**learners[name], "seed": seed}, tuple(kinds[name]), True) for name, seed, fold in keys]
    results: dict[str, dict[int, list[FoldResult]]] = {method: defaultdict(list) for method in methods}
    for (learner, seed, _), by_kind in zip(keys, run_folds(runs, executor, progress), strict=True):
        for kind, result in by_kind.items():
            results[kinds[learner][kind]][seed].append(result)
    return results


def _summary(
    plan: CrossValidation, by_seed: Mapping[int, list[FoldResult]], method: str, settings: Settings
) -> dict[str, Any]:
    scores = _scores(plan, [pooled(plan, results) for results in by_seed.values()])
    works = [result.work for results in by_seed.values() for result in results if result.work]
    work = {key: float(np.mean([each[key] for each in works])) for key in WORK if key in works[0]}
    summary = {"scores": scores, "runs": len(works), **work}
    if method == "default":
        return summary | {"settings": {"effort": settings.effort} | values(settings.learner)}
    if not isinstance(settings.learner, Published):
        return summary
    goal = statistics.median_low(each["error_goal"] for each in works)  # left unset, it follows each fold's cases
    return summary | {
        "reached_goal": sum(each["reached_goal"] for each in works),
        "shape": works[0]["shape"],
        "settings": in_force(settings.learner, method) | {"error_goal": goal},
    }


def _scores(
    plan: CrossValidation, by_seed: Sequence[Sequence[Verdicts]], measure: Callable[[Verdicts, Array], Score] = score
) -> dict[str, dict[str, Any]]:
    """By target: each figure's mean over the seeds, and under `spread` its standard deviation."""
    scores = {}
    for answers, truth, variance in zip(zip(*by_seed, strict=True), tested_truth(plan), plan.variances, strict=True):
        each = [with_r2_against(measure(verdicts, truth), variance) for verdicts in answers]
        figures = {key: [one[key] for one in each] for key in HEADLINES if each[0].get(key) is not None}
        spread = {key: float(np.std(row, ddof=1)) for key, row in figures.items() if len(row) > 1}
        means = {key: float(np.mean(row)) for key, row in figures.items()}
        scores[answers[0].target.name] = {"cases": len(truth), **means, "spread": spread}
    return scores


def _curves(results: Mapping[str, Mapping[int, list[FoldResult]]]) -> Iterator[Curves]:
    for method, by_seed in results.items():
        for seed, by_fold in by_seed.items():
            yield from (Curves(method, seed, fold, each.curves) for fold, each in enumerate(by_fold, 1) if each.curves)
