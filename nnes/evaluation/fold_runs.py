"""Learn from each fold's training cases, answer its test cases, and pool the answers."""

import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError, listing
from nnes.evaluation.folds import CrossValidation, Fold
from nnes.evaluation.pooling import aligned, joined, trivial
from nnes.expert import Expert
from nnes.explaining.neighbours import Neighbours
from nnes.learning.acquire import acquire
from nnes.learning.expertise.scoring import facts_of
from nnes.model.outputs import Verdicts, interpret
from nnes.progress import Progress, silent
from nnes.training.workers import run_all

TIMED_ROWS = 1000

Reason = Callable[[Array], list[Verdicts]]  # from facts


@dataclass(frozen=True, eq=False)
class FoldRun:
    """One fold, to be learned with some settings."""

    fold: Fold
    settings: Mapping[str, Any]
    reasonings: tuple[str, ...] = ("network",)  # what is to answer: the expert's "network", "rules" or "cases"
    timed: bool = False


@dataclass(frozen=True, eq=False)
class FoldResult:
    """How one kind of reasoning fared on one fold."""

    verdicts: Sequence[Verdicts] = ()  # by target; none where the fold could not be learned from
    work: Mapping[str, Any] = field(default_factory=dict)
    curves: Mapping[str, Array] = field(default_factory=dict)
    failure: str = ""


def run_folds(runs: Sequence[FoldRun], executor: Executor | None, progress: Progress) -> list[dict[str, FoldResult]]:
    """Each run's results, by kind of reasoning."""
    stage, begun = f"Learning {len(runs):,} times", 0.0

    def between(_: str, done: float) -> None:
        nonlocal begun
        progress(stage, begun := done)

    def within(_: str, done: float) -> None:
        progress(stage, begun + done / len(runs))

    return run_all(partial(_learn_and_answer, progress=silent if executor else within), runs, executor, between)


def _learn_and_answer(run: FoldRun, progress: Progress) -> dict[str, FoldResult]:
    fold = run.fold
    try:
        expert = acquire(*fold.training_set(run.settings), progress)
    except TableError as error:  # such as a single class among the training rows
        return dict.fromkeys(run.reasonings, FoldResult(failure=str(error)))
    facts = facts_of(expert, fold.cases.take(fold.test))
    return {kind: _result(expert, kind, facts, run) for kind in run.reasonings}


def _result(expert: Expert, kind: str, facts: Array, run: FoldRun) -> FoldResult:
    started = time.perf_counter()
    reason = _reasoning(expert, kind)
    work = {"learning_seconds": time.perf_counter() - started}
    # Rules and cases need the expert, so its time is added. A published method's time leaves out its held-out testing.
    work["learning_seconds"] += expert.record.work.get("training_seconds", expert.record.work["seconds"])
    if run.timed:
        rows = facts.take(np.arange(TIMED_ROWS), axis=1, mode="wrap")
        work["answering_seconds"] = min(timeit.repeat(lambda: reason(rows), number=1, repeat=3)) / TIMED_ROWS
    verdicts = list(map(aligned, reason(facts), run.fold.cases.targets))
    if kind != "network":
        return FoldResult(verdicts, work)
    return FoldResult(
        verdicts, {**expert.record.work, **work, "shape": str(expert.network.shape)}, expert.record.curves
    )


def _reasoning(expert: Expert, kind: str) -> Reason:
    if kind == "network":
        return expert.judge
    reasoner = expert.rules() if kind == "rules" else Neighbours(expert)
    return lambda facts: interpret(expert.targets, reasoner.beliefs(facts))


def _guesses(plan: CrossValidation) -> list[list[Verdicts]]:
    """The trivial guess, by fold and target."""
    by_target = list(zip(plan.prepared.dataset.targets, plan.prepared.dataset.truth, strict=True))
    return [[trivial(target, truth[train], len(test)) for target, truth in by_target] for train, test in plan.splits]


def pooled(plan: CrossValidation, results: Sequence[FoldResult]) -> list[Verdicts]:
    """Each target's answers to `tested_truth`'s cases. A fold with no expert makes the trivial guess."""
    if not any(result.verdicts for result in results):
        raise TableError(f"No fold's training rows could be learned from. {results[0].failure}")
    by_fold = [result.verdicts or guess for result, guess in zip(results, _guesses(plan), strict=True)]
    return [joined(parts) for parts in zip(*by_fold, strict=True)]


def pooled_guesses(plan: CrossValidation) -> list[Verdicts]:
    return [joined(parts) for parts in zip(*_guesses(plan), strict=True)]


def tested_truth(plan: CrossValidation) -> Array:
    """(targets, tested cases), fold after fold."""
    return plan.prepared.dataset.truth[:, np.concatenate([test for _, test in plan.splits])]


def fold_notes(plan: CrossValidation, results: Sequence[FoldResult]) -> list[str]:
    """What the reader of the figures should know about the table and its folds."""
    notes = list(plan.prepared.notes)
    if failures := [result.failure for result in results if result.failure]:
        notes.append(f"{len(failures)} of {len(results)} folds could only make the trivial guess. {failures[0]}")
    for target, truth in zip(plan.prepared.dataset.targets, plan.prepared.dataset.truth, strict=True):
        if target.labels:
            unseen = np.concatenate([np.setdiff1d(truth[test], truth[train]) for train, test in plan.splits])
            if len(unseen):
                labels = listing(map(target.spell, np.unique(unseen)))
                notes.append(
                    f"A fold had no training case of {labels}, so it could only get them wrong. "
                    "They count as mistakes, and weigh heavily in the log loss."
                )
    return notes
