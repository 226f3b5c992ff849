"""Knowledge acquisition: solved cases, in a table or in typed columns, become an expert."""

import time
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.learning.calibration import prepared_for_calibration
from nnes.learning.cases import TypedCases
from nnes.learning.expertise.guidance import guided
from nnes.learning.expertise.joining import joined, with_needed_background
from nnes.learning.expertise.review import as_notes, review
from nnes.learning.expertise.scoring import packed, rescored, worth_keeping
from nnes.learning.expertise.spellings import slip_notes, slips_in
from nnes.learning.expertise.without_table import from_rules
from nnes.learning.fitting import as_model, fit
from nnes.learning.held_out import HeldOut, score_notes, truth_table_notes
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.validation import Validation, choose_validation
from nnes.metrics.scores import Score, with_r2_against
from nnes.model.record import CasesInMemory, Record
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
from nnes.threads import one_thread
from nnes.training.dataset import Dataset, Run, Trained


def acquire(
    source: Table | TypedCases,
    recipe: Recipe,
    progress: Progress = silent,
    executor: Executor | None = None,
    filled: Mapping[str, Array] | None = None,
) -> Expert:
    """`filled` has, for each attribute, the taught cases in which it was imputed."""
    if isinstance(source, Table) and not source.names:
        return from_rules(recipe, source)
    started, settings = time.time(), resolve(recipe.settings)
    run = Run(settings.seed, started + (settings.time_limit or float("inf")), progress, executor)
    rng = np.random.default_rng(settings.seed)
    progress("Reading the cases", 0)
    prepared = prepare(source, recipe)
    table, guidance = prepared.stored_table(), guided(prepared, source)
    prepared = guidance.prepared
    dataset = prepared_for_calibration(prepared.dataset, settings.class_weight, settings.recall)
    prepared = replace(prepared, dataset=dataset)
    validation = choose_validation(prepared, settings)
    with one_thread():
        found = fit(prepared, validation, settings, run, rng)
        trained = found.trained
        progress("Scoring held-out answers", 1)
        held_out = HeldOut(dataset, found.splits, trained)
        targets = held_out.targets_for_later_cases() if validation.timeline else held_out.targets(not validation.group)
        scores = {
            name: with_r2_against(score, validation.variance(truth, found.splits.tested))
            for (name, score), truth in zip(held_out.scores(found.linear).items(), dataset.truth, strict=True)
        }
        background = as_model(trained, dataset, rng).background
    record = _record(prepared, settings, validation, trained, scores, time.time() - started)
    beliefs = packed(held_out.verdicts, found.splits.tested)
    expert = Expert(
        trained.encoding,
        trained.network,
        targets,
        background,
        record,
        prepared.recipe.wording,
        recipe.about,
        CasesInMemory(table, held_out.pairs(), filled or {}, worth_keeping(beliefs)),
        recipe.name,
    )
    with one_thread():
        expert = with_needed_background(joined(expert, guidance.vocabulary), dataset)
        expert = rescored(expert, beliefs) if expert.written else expert
    findings = [*guidance.findings, *review(expert, guidance.vocabulary)]
    slips = slip_notes([*prepared.given, *zip(dataset.targets, dataset.truth, strict=True)])
    notes = [*prepared.notes, *slips, *as_notes(findings, expert.name), *_score_notes(expert, dataset)]
    return replace(expert, record=replace(expert.record, notes=tuple(notes)))


def _score_notes(expert: Expert, dataset: Dataset) -> list[str]:
    """A class with no cases is left out, since it cannot be tested. So is a likely slip, which has its own note."""
    scores = {name: dict(score) for name, score in expert.record.held_out.items()}
    for target, truth in zip(dataset.targets, dataset.truth, strict=True):
        if left_out := {*expert.written.without_cases.get(target.name, ()), *slips_in(target, truth)}:
            score = scores[target.name]
            score["classes"] = {label: each for label, each in score["classes"].items() if label not in left_out}
    weighted = any(target.class_weights or target.recall for target in dataset.targets)
    return [*score_notes(scores, weighted), *truth_table_notes(dataset)]


def _record(
    prepared: Prepared,
    settings: Settings,
    validation: Validation,
    trained: Trained,
    scores: dict[str, Score],
    took: float,
) -> Record:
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
        validation=validation.as_dict(),
    )
