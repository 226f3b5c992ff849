"""`nnes.compare`: trainers and kinds of reasoning side by side, on the same folds."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.evaluation.folds import Folded, Folding, fold_table
from nnes.evaluation.trials import Outcome, Trial, fold_notes, pooled, pooled_guesses, run_trials, tested_truth
from nnes.metrics.scores import HEADLINES, score
from nnes.model.outputs import Verdicts
from nnes.options import Kind, canonical, declared, number, one_of, option, updated, values
from nnes.progress import Progress, silent
from nnes.recipes.settings import Settings, resolve
from nnes.training.published.settings import Published, in_force
from nnes.training.search.settings import Search
from nnes.training.workers import workers

PUBLISHED = ("bp", "ga", "gabp")
# Each way's learner, and the kind of reasoning with which that learner's expert answers.
WAYS = {
    **{method: (method, "network") for method in PUBLISHED},
    "default": ("default", "network"),
    "rules": ("default", "rules"),
    "cases": ("default", "cases"),
    "linear": ("linear", "network"),
}
LEARNERS_OWN = {*declared(Search), *declared(Published)}  # settings
DEFAULTS_OWN = LEARNERS_OWN - declared(Published).keys()
WORK = ("ga_evaluations", "bp_epochs", "learning_seconds", "answering_seconds")


def _ways(given: Any) -> tuple[str, ...]:
    named = set(map(one_of(*WAYS).parse, (given.split(",") if isinstance(given, str) else given) or [""]))
    return tuple(way for way in WAYS if way in named)


@dataclass(frozen=True)
class Comparing(Folding):
    repeats: int = option(1, number(1, 1000, whole=True), "Seeds to learn each fold with")
    only: tuple[str, ...] = option(
        tuple(WAYS), Kind(f"some of {','.join(WAYS)}", _ways), "The ways to compare (default: all)"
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
    """`ways` is plain data. A way's scores are means over the seeds, and its work is the mean of a run."""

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
    tuning = {canonical(key): options.pop(key) for key in list(options) if canonical(key) in LEARNERS_OWN}
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        folded = fold_table(table, comparing, options)
        return _compare(folded, comparing, tuning, executor, progress)


def _compare(
    folded: Folded, comparing: Comparing, tuning: Mapping[str, Any], executor: Executor | None, progress: Progress
) -> Comparison:
    given = {**folded.prepared.recipe.settings, **tuning}
    learners = {WAYS[way][0]: _settings_for(WAYS[way][0], given) for way in comparing.only}
    resolved = {learner: resolve(settings) for learner, settings in learners.items()}
    seeds = [(folded.settings.seed + repeat) % 2**32 for repeat in range(comparing.repeats)]
    outcomes = _outcomes(folded, comparing.only, learners, seeds, executor, progress)
    ways = {way: _summary(folded, by_seed, way, resolved[WAYS[way][0]]) for way, by_seed in outcomes.items()}
    ways["trivial"] = {"scores": _scores(folded, [pooled_guesses(folded)])}
    notes = fold_notes(folded, outcomes[comparing.only[0]][seeds[0]])
    return Comparison(folded.prepared.table.origin, folded.how, len(seeds), ways, list(_curves(outcomes)), notes)


def _settings_for(learner: str, given: Mapping[str, Any]) -> dict[str, Any]:
    if learner in PUBLISHED:
        kept = given.keys() - DEFAULTS_OWN
        return {"preset": "paper"} | {key: given[key] for key in kept} | {"method": learner}
    kept = given.keys() - declared(Published) - {"preset", "method"}
    return {key: given[key] for key in kept} | ({"method": learner} if learner == "linear" else {})


def _outcomes(
    folded: Folded,
    ways: Sequence[str],
    learners: Mapping[str, Mapping[str, Any]],
    seeds: Sequence[int],
    executor: Executor | None,
    progress: Progress,
) -> dict[str, dict[int, list[Outcome]]]:
    """By way, seed and fold. The ways that share a learner share its experts."""
    kinds = {learner: {WAYS[way][1]: way for way in ways if WAYS[way][0] == learner} for learner in learners}
    runs = [(learner, seed, fold) for fold in folded.folds for seed in seeds for learner in learners]
    trials = [Trial(fold, {**learners[name], "seed": seed}, tuple(kinds[name]), True) for name, seed, fold in runs]
    outcomes: dict[str, dict[int, list[Outcome]]] = {way: defaultdict(list) for way in ways}
    for (learner, seed, _), by_kind in zip(runs, run_trials(trials, executor, progress), strict=True):
        for kind, outcome in by_kind.items():
            outcomes[kinds[learner][kind]][seed].append(outcome)
    return outcomes


def _summary(folded: Folded, by_seed: Mapping[int, list[Outcome]], way: str, settings: Settings) -> dict[str, Any]:
    scores = _scores(folded, [pooled(folded, outcomes) for outcomes in by_seed.values()])
    works = [outcome.work for outcomes in by_seed.values() for outcome in outcomes if outcome.work]
    work = {key: float(np.mean([each[key] for each in works])) for key in WORK if key in works[0]}
    summary = {"scores": scores, "runs": len(works), **work}
    if way == "default":
        return summary | {"settings": {"effort": settings.effort} | values(settings.learner)}
    if not isinstance(settings.learner, Published):
        return summary
    goal = statistics.median_low(each["error_goal"] for each in works)  # left unset, it follows each fold's cases
    return summary | {
        "reached_goal": sum(each["reached_goal"] for each in works),
        "shape": works[0]["shape"],
        "settings": in_force(settings.learner, way) | {"error_goal": goal},
    }


def _scores(folded: Folded, by_seed: Sequence[Sequence[Verdicts]]) -> dict[str, dict[str, Any]]:
    """By target: each figure's mean over the seeds, and under `spread` its standard deviation."""
    scores = {}
    for answers, truth in zip(zip(*by_seed, strict=True), tested_truth(folded), strict=True):
        each = [score(verdicts, truth) for verdicts in answers]
        figures = {key: [one[key] for one in each] for key in HEADLINES if each[0].get(key) is not None}
        spread = {key: float(np.std(row, ddof=1)) for key, row in figures.items() if len(row) > 1}
        means = {key: float(np.mean(row)) for key, row in figures.items()}
        scores[answers[0].target.name] = {"cases": len(truth), **means, "spread": spread}
    return scores


def _curves(outcomes: Mapping[str, Mapping[int, list[Outcome]]]) -> Iterator[Curves]:
    for way, by_seed in outcomes.items():
        for seed, by_fold in by_seed.items():
            yield from (Curves(way, seed, fold, each.curves) for fold, each in enumerate(by_fold, 1) if each.curves)
