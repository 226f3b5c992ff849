"""Knowledge acquisition: solved cases, in a table or in typed columns, become an expert."""

import time
from concurrent.futures import Executor

import numpy as np

from nnes.expert import Expert
from nnes.learning.calibration import with_class_weights
from nnes.learning.cases import TypedCases
from nnes.learning.held_out import HeldOut, score_notes, truth_table_notes
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.splits import capped, choose_splits, strata, without_testing_singletons
from nnes.metrics.scores import Score
from nnes.model.background.fitting import fit_background
from nnes.model.record import CasesInMemory, Record
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
from nnes.threads import one_thread
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.linear import train_linear
from nnes.training.published.driver import train_published
from nnes.training.published.settings import Published
from nnes.training.search.driver import train_default
from nnes.training.search.plan import make_plan

FOLDS = {"quick": 3, "normal": 5, "thorough": 5}


def acquire(
    source: Table | TypedCases, recipe: Recipe, progress: Progress = silent, executor: Executor | None = None
) -> Expert:
    started, settings = time.time(), resolve(recipe.settings)
    run = Run(settings.seed, started + (settings.time_limit or float("inf")), progress, executor)
    rng = np.random.default_rng(settings.seed)
    progress("Reading the cases", 0)
    prepared = prepare(source, recipe)
    dataset = with_class_weights(prepared.dataset, settings.class_weight)
    splits = choose_splits(prepared, settings, FOLDS[settings.effort], rng)
    splits = capped(without_testing_singletons(splits, dataset))
    with one_thread():
        linear = train_linear(dataset, splits)
        trained = _train(dataset, splits, settings, linear, run)
        progress("Scoring held-out answers", 1)
        held_out = HeldOut(dataset, splits, trained)
        exchangeable = not (settings.group or settings.order_by or prepared.subject)
        targets, scores = held_out.targets(exchangeable), held_out.scores(linear)
        background = fit_background(trained.encoding, dataset.facts, strata(dataset), dataset.individuals, rng)
    return Expert(
        trained.encoding,
        trained.network,
        targets,
        background,
        _record(prepared, settings, trained, scores, time.time() - started),
        prepared.recipe.wording,
        recipe.about,
        CasesInMemory(prepared.stored_table(), held_out.pairs()),
        recipe.name,
    )


def _train(dataset: Dataset, splits: Splits, settings: Settings, linear: Trained, run: Run) -> Trained:
    if settings.method == "linear":
        return linear
    if isinstance(settings.learner, Published):
        return train_published(dataset, splits, settings.method, settings.learner, run)
    return train_default(dataset, splits, make_plan(dataset, settings.effort, settings.learner), linear, run)


def _record(prepared: Prepared, settings: Settings, trained: Trained, scores: dict[str, Score], took: float) -> Record:
    notes = [*prepared.notes, *score_notes(scores, bool(settings.class_weight)), *truth_table_notes(prepared.dataset)]
    return Record(
        origin=prepared.table.origin,
        rows=prepared.table.rows,
        columns=prepared.table.names,
        headerless=prepared.table.headerless,
        ignored=prepared.ignored,
        given=as_given(prepared.recipe.settings),
        settings=settings.as_dict() | trained.settings,
        held_out=scores,
        work={**trained.work, "seconds": took},
        curves=trained.curves,
        notes=tuple(notes),
    )
