"""One way of learning, tried on one fold."""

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
from nnes.evaluation.folds import Fold, Folded
from nnes.evaluation.replies import joined, restated, trivial
from nnes.expert import Expert
from nnes.explaining.neighbours import Neighbours
from nnes.learning.acquire import acquire
from nnes.model.facts import read_facts
from nnes.model.outputs import Verdicts, interpret
from nnes.progress import Progress, silent
from nnes.training.workers import run_all

TIMED_ROWS = 1000

Reason = Callable[[Array], tuple[Array, Array | None]]  # facts to beliefs and their variance


@dataclass(frozen=True, eq=False)
class Trial:
    fold: Fold
    settings: Mapping[str, Any]
    reasonings: tuple[str, ...] = ("network",)  # the ways in which its expert is to answer
    timed: bool = False


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one kind of reasoning fared on one fold."""

    verdicts: Sequence[Verdicts] = ()  # by target; none where the fold could not be learned from
    work: Mapping[str, Any] = field(default_factory=dict)
    curves: Mapping[str, Array] = field(default_factory=dict)
    failure: str = ""


def run_trials(trials: Sequence[Trial], executor: Executor | None, progress: Progress) -> list[dict[str, Outcome]]:
    """Each trial's outcomes, by kind of reasoning."""
    stage, begun = f"Learning {len(trials):,} times", 0.0

    def between(_: str, done: float) -> None:
        nonlocal begun
        progress(stage, begun := done)

    def within(_: str, done: float) -> None:
        progress(stage, begun + done / len(trials))

    return run_all(partial(attempt, progress=silent if executor else within), trials, executor, between)


def attempt(trial: Trial, progress: Progress) -> dict[str, Outcome]:
    fold = trial.fold
    try:
        expert = acquire(*fold.dataset(trial.settings), progress)
    except TableError as error:  # such as a single class among the training rows
        return dict.fromkeys(trial.reasonings, Outcome(failure=str(error)))
    facts = read_facts(fold.cases.take(np.flatnonzero(fold.test)), expert.attributes)
    return {kind: _outcome(expert, kind, facts, trial) for kind in trial.reasonings}


def _outcome(expert: Expert, kind: str, facts: Array, trial: Trial) -> Outcome:
    started = time.perf_counter()
    reason = _reasoning(expert, kind)
    work = {"learning_seconds": time.perf_counter() - started}
    # The published methods time their network apart from its testing. Rules and cases each draw on the expert's.
    work["learning_seconds"] += expert.record.work.get("training_seconds", expert.record.work["seconds"])
    if trial.timed:
        rows = facts.take(np.arange(TIMED_ROWS), axis=1, mode="wrap")
        work["answering_seconds"] = min(timeit.repeat(lambda: reason(rows), number=1, repeat=3)) / TIMED_ROWS
    verdicts = list(map(restated, interpret(expert.targets, *reason(facts)), trial.fold.targets))
    if kind != "network":
        return Outcome(verdicts, work)
    return Outcome(verdicts, {**expert.record.work, **work, "shape": str(expert.network.shape)}, expert.record.curves)


def _reasoning(expert: Expert, kind: str) -> Reason:
    if kind == "network":
        return expert.reason
    reasoner = expert.rules() if kind == "rules" else Neighbours(expert)
    return lambda facts: (reasoner.beliefs(facts), None)


def guesses(folded: Folded) -> list[list[Verdicts]]:
    """The trivial guess, by fold and target."""
    by_target = list(zip(folded.targets, folded.prepared.dataset.truth, strict=True))
    return [[trivial(target, truth[train], len(test)) for target, truth in by_target] for train, test in folded.splits]


def pooled(folded: Folded, outcomes: Sequence[Outcome]) -> list[Verdicts]:
    """Each target's answers to `tested_truth`'s cases. A fold with no expert makes the trivial guess."""
    if not any(outcome.verdicts for outcome in outcomes):
        raise TableError(f"No fold's training rows could be learned from. {outcomes[0].failure}")
    by_fold = [outcome.verdicts or guess for outcome, guess in zip(outcomes, guesses(folded), strict=True)]
    return [joined(parts) for parts in zip(*by_fold, strict=True)]


def pooled_guesses(folded: Folded) -> list[Verdicts]:
    return [joined(parts) for parts in zip(*guesses(folded), strict=True)]


def tested_truth(folded: Folded) -> Array:
    """(targets, tested cases), fold after fold."""
    return folded.prepared.dataset.truth[:, np.concatenate([test for _, test in folded.splits])]


def fold_notes(folded: Folded, outcomes: Sequence[Outcome]) -> list[str]:
    """What the reader of the figures should know about the table and its folds."""
    notes = list(folded.prepared.notes)
    if failures := [outcome.failure for outcome in outcomes if outcome.failure]:
        notes.append(f"{len(failures)} of {len(outcomes)} folds could only make the trivial guess. {failures[0]}")
    for target, truth in zip(folded.targets, folded.prepared.dataset.truth, strict=True):
        if target.labels:
            unseen = np.concatenate([np.setdiff1d(truth[test], truth[train]) for train, test in folded.splits])
            if len(unseen):
                labels = listing(map(target.spell, np.unique(unseen)))
                notes.append(
                    f"A fold had no training case of {labels}, so it could only get them wrong. "
                    "They count as mistakes, and weigh heavily in the log loss."
                )
    return notes
