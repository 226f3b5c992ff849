"""Knowledge acquisition: a table of solved cases becomes an expert."""

import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from nnes.encoding.columns import Target
from nnes.encoding.outputs import Verdicts, interpret, to_beliefs
from nnes.errors import listing
from nnes.learning.calibration import calibrated, with_stakes
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.recipe import Recipe
from nnes.learning.scores import Score, score_beside, trivial_beliefs
from nnes.learning.settings import Settings, as_given, resolve
from nnes.learning.splits import choose_splits, sparing_lone_classes, strata
from nnes.network import Array
from nnes.reasoning.expert import Expert
from nnes.reasoning.record import CasesInMemory, Record
from nnes.reasoning.summary import summarise
from nnes.tables.table import Table
from nnes.training.lesson import Lesson, Progress, Run, Splits, Trained, silent
from nnes.training.linear import train_linear
from nnes.training.published.driver import train_published
from nnes.training.published.settings import Published
from nnes.training.search.driver import train_default
from nnes.training.search.plan import make_plan
from nnes.training.threads import one_thread

MOST_PAIRS = 1000  # of desired and held-out values, kept for plots
FOLDS = {"quick": 3, "normal": 5, "thorough": 5}
PLENTY = 4000  # held-out cases; more would hardly change a figure


def acquire(table: Table, recipe: Recipe, progress: Progress = silent, executor: Executor | None = None) -> Expert:
    started = time.time()
    settings = resolve(recipe.settings)
    run = Run(settings.seed, started + (settings.time_limit or float("inf")), progress, executor)
    rng = np.random.default_rng(settings.seed)
    progress("Reading the cases", 0)
    prepared = prepare(table, recipe, settings)
    lesson = replace(
        prepared.lesson, targets=with_stakes(prepared.lesson.targets, prepared.lesson.truth, settings.class_weight)
    )
    splits = _enough(sparing_lone_classes(choose_splits(prepared, settings, FOLDS[settings.effort], rng), lesson))
    with one_thread():
        linear = train_linear(lesson, splits)
        trained = linear if settings.method == "linear" else _train(lesson, splits, settings, linear, run)
        progress("Scoring held-out answers", 1)
        truth = lesson.truth[:, splits.tested]
        verdicts = _held_out_verdicts(trained, truth)
        scores = _scores(lesson, splits, verdicts, _held_out_verdicts(linear, truth))
        background = summarise(trained.encoding, lesson.facts, strata(lesson), rng)
    record = _record(prepared, recipe, settings, trained, scores)
    return Expert(
        trained.encoding,
        trained.network,
        tuple(each.target for each in verdicts),
        background,
        replace(record, work={**trained.work, "seconds": time.time() - started}),
        prepared.recipe.wording,
        recipe.about,
        CasesInMemory(prepared.cases(), _pairs(verdicts, truth)),
        recipe.name,
    )


def _enough(splits: Splits) -> Splits:
    """The last few splits, where they alone hold out plenty."""
    count = 1 + np.searchsorted(splits.test.sum(axis=1)[::-1].cumsum(), PLENTY)
    return Splits(splits.train[-count:], splits.test[-count:])


def _train(lesson: Lesson, splits: Splits, settings: Settings, linear: Trained, run: Run) -> Trained:
    if isinstance(settings.learner, Published):
        return train_published(lesson, splits, settings.method, settings.learner, run)
    return train_default(lesson, splits, make_plan(lesson, settings.effort, settings.learner), linear, run)


def _held_out_verdicts(trained: Trained, truth: Array) -> list[Verdicts]:
    targets = calibrated(trained.targets, trained.held_out, truth)
    return interpret(targets, to_beliefs(targets, trained.held_out.copy()))


def _scores(lesson: Lesson, splits: Splits, ours: list[Verdicts], linear: list[Verdicts]) -> dict[str, Score]:
    return {
        verdicts.target.name: score_beside(
            verdicts, truth[splits.tested], _trivial(verdicts.target, truth, splits), line
        )
        for verdicts, line, truth in zip(ours, linear, lesson.truth, strict=True)
    }


def _trivial(target: Target, truth: Array, splits: Splits) -> Verdicts:
    guesses = np.hstack([trivial_beliefs(target, truth[train]) for train in splits.train])
    return Verdicts(target, guesses[:, splits.test[:, splits.tested].argmax(axis=0)])


def _pairs(verdicts: Iterable[Verdicts], truth: Array) -> dict[str, Array]:
    stride = -(-truth.shape[1] // MOST_PAIRS)
    return {
        each.target.name: np.stack([row, each.values])[:, ::stride]
        for each, row in zip(verdicts, truth, strict=True)
        if each.target.is_number
    }


def _record(
    prepared: Prepared, recipe: Recipe, settings: Settings, trained: Trained, scores: dict[str, Score]
) -> Record:
    return Record(
        origin=prepared.table.origin,
        rows=prepared.table.rows,
        columns=tuple(prepared.table.names),
        headerless=prepared.table.headerless,
        ignored=prepared.ignored,
        given=as_given(recipe.settings),
        settings=settings.as_dict(),
        held_out=scores,
        curves=trained.curves,
        notes=(*prepared.notes, *(note for name, score in scores.items() for note in _score_notes(name, score))),
    )


def _score_notes(target: str, score: Mapping[str, Any]) -> Iterable[str]:
    recalls = {label: each["recall"] for label, each in score.get("classes", {}).items()}
    if untested := [label for label, recall in recalls.items() if recall is None]:
        yield f"{listing(untested)} could not be tested: too few cases to hold one out. The expert still knows them."
    if not score["skilled"]:
        yield f"On held-out cases the expert was no better at {target} than the trivial guess."
    if missed := [label for label, recall in recalls.items() if recall is not None and recall < 0.25]:
        yield f"Most cases of {listing(missed)} were missed. If they matter more, try --class-weight balanced."
