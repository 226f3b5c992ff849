"""Knowledge acquisition: solved cases, in a table or in typed columns, become an expert."""

import time
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from nnes.expert import Expert
from nnes.learning.calibration import prepared_for_calibration
from nnes.learning.cases import TypedCases
from nnes.learning.fitting import as_model, fit
from nnes.learning.held_out import HeldOut, score_notes, truth_table_notes
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.validation import Validation, choose_validation
from nnes.metrics.scores import Score
from nnes.model.record import CasesInMemory, Record
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
from nnes.threads import one_thread
from nnes.training.dataset import Run, Trained


def acquire(
    source: Table | TypedCases, recipe: Recipe, progress: Progress = silent, executor: Executor | None = None
) -> Expert:
    started, settings = time.time(), resolve(recipe.settings)
    run = Run(settings.seed, started + (settings.time_limit or float("inf")), progress, executor)
    rng = np.random.default_rng(settings.seed)
    progress("Reading the cases", 0)
    prepared = prepare(source, recipe)
    dataset = prepared_for_calibration(prepared.dataset, settings.class_weight, settings.recall)
    prepared = replace(prepared, dataset=dataset)
    validation = choose_validation(prepared, settings)
    with one_thread():
        found = fit(prepared, validation, settings, run, rng)
        trained = found.trained
        progress("Scoring held-out answers", 1)
        held_out = HeldOut(dataset, found.splits, trained)
        targets = held_out.targets_for_later_cases() if validation.timeline else held_out.targets(not validation.group)
        scores = held_out.scores(found.linear)
        background = as_model(trained, dataset, rng).background
    record = _record(prepared, settings, validation, trained, scores, time.time() - started)
    return Expert(
        trained.encoding,
        trained.network,
        targets,
        background,
        record,
        prepared.recipe.wording,
        recipe.about,
        CasesInMemory(prepared.stored_table(), held_out.pairs()),
        recipe.name,
    )


def _record(
    prepared: Prepared,
    settings: Settings,
    validation: Validation,
    trained: Trained,
    scores: dict[str, Score],
    took: float,
) -> Record:
    weighted = bool(settings.class_weight or settings.recall)
    notes = [*prepared.notes, *score_notes(scores, weighted), *truth_table_notes(prepared.dataset)]
    subjects = {"subjects": len(np.unique(validation.groups))} if validation.group else {}
    return Record(
        origin=prepared.table.origin,
        rows=prepared.table.rows,
        columns=prepared.table.names,
        headerless=prepared.table.headerless,
        ignored=prepared.ignored,
        given=as_given(prepared.recipe.settings),
        settings=settings.as_dict() | trained.settings,
        held_out=scores,
        work={**trained.work, **subjects, "seconds": took},
        curves=trained.curves,
        notes=tuple(notes),
        validation=validation.as_dict(),
    )
