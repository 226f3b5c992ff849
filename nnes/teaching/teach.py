"""Teaching: add or correct some cases, and learn again in the same way. Also rewording, which learns nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import RecipeError, UsageError, choices, listing
from nnes.expert import Expert
from nnes.learning.acquire import acquire
from nnes.learning.cases import TypedCases, with_blanks
from nnes.model.drift import Shift
from nnes.model.outputs import Verdicts, interpret
from nnes.model.record import CasesInMemory
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.tables.dates import sort_keys
from nnes.tables.table import Table
from nnes.teaching.batch import Batch, origins, read_batch, stored_cases
from nnes.teaching.imputation import imputed
from nnes.teaching.merge import merge_as_new, merge_by_facts, merge_by_key
from nnes.teaching.shifts import taught_drift, taught_drift_notes

MOST_WRONG = 10  # mistakes that are listed


@dataclass(frozen=True)
class Performance:
    """How well one version does, on held-out cases and on the taught ones."""

    held_out: Mapping[str, Mapping[str, Any]]  # scores, by target
    right: int  # of the taught cases; a value is right inside its interval
    wrong: list[dict[str, Any]]  # the first few mistakes: place, target, taught and answer


@dataclass(frozen=True)
class Taught:
    expert: Expert  # not saved yet; the original object if nothing was new
    added: int
    changed: int
    unchanged: int
    before: Performance
    after: Performance
    notes: list[str] = field(default_factory=list)
    drift: list[Shift] = field(default_factory=list)  # the columns in which the new cases are unlike the old


def teach(
    expert: Expert, cases: Any, key: str | None = None, progress: Progress = silent, append: bool = False
) -> Taught:
    """Teach a table, or a list of dicts in which None is unknown.

    `key` is a column that tells the cases apart. With `append`, every row is a new case.
    """
    if key and append:
        raise UsageError("`append=True` adds every row, and `key=` updates the known ones. Give just one of them.")
    progress("Reading the cases", 0)
    stored, batch = stored_cases(expert), read_batch(expert, cases, keyed=bool(key))
    if key:
        merged = merge_by_key(stored, batch, key)
    else:
        merged = merge_as_new(stored, batch) if append else merge_by_facts(stored, batch, origins(expert))
    drift = taught_drift(expert, stored, merged.taught)
    notes, learned = [*batch.notes, *merged.notes, *taught_drift_notes(expert, drift)], expert
    if merged.added or merged.changed:
        learned = _learn_again(expert, merged.cases, progress)
        notes += [*_notes(expert, stored, merged.cases, merged.taught), *learned.record.notes]
        learned = replace(learned, record=replace(learned.record, notes=tuple(notes)))
    before, after = (_performance(each, merged.taught, batch) for each in (expert, learned))
    unchanged = len(merged.taught) - merged.added - merged.changed
    return Taught(learned, merged.added, merged.changed, unchanged, before, after, notes, drift)


def reword(expert: Expert, recipe: Recipe) -> Expert:
    """The same weights, with a recipe's questions, units, costs, meanings and advice for the columns that have any."""
    names = Labels(expert.record.columns)
    wording = dict(expert.wording)
    for name, words in recipe.wording.items():
        if (index := names.find(name)) is not None:
            wording[names.labels[index]] = words
        elif name not in recipe.ignore:
            raise RecipeError(f"{expert.name or 'The expert'} has no column '{name}'. {choices(name, names.labels)}")
    return replace(expert, wording=wording, about=recipe.about or expert.about)


def _learn_again(expert: Expert, cases: TypedCases, progress: Progress) -> Expert:
    record = expert.record
    recipe = Recipe(name=expert.name, about=expert.about, wording=expert.wording, settings=record.given)
    aside = _with_dates_filled(cases.aside, record.given.get("order_by"))
    cases = _with_stored_blanks(expert, cases)
    learned = acquire(replace(imputed(cases), aside=aside), recipe, progress)
    stored = learned.require_cases("Teaching")
    filled = {column.name: np.flatnonzero(np.isnan(row)) for column, row in cases if np.isnan(row).any()}
    return replace(
        learned,
        record=replace(learned.record, ignored={**learned.record.ignored, **record.ignored}),  # the original reasons
        cases=CasesInMemory(stored.table(), stored.held_out(), filled),
    )


def _with_stored_blanks(expert: Expert, cases: TypedCases) -> TypedCases:
    """A rare blank reads as unknown, but its stored case keeps it, unless teaching has supplied the fact."""
    typed, filled = list(cases), expert.require_cases("Teaching").filled()
    for index, attribute in enumerate(expert.attributes):
        unknown = np.flatnonzero(np.isnan(cases.cells[index, : len(expert.solved)]))
        typed[index] = with_blanks(*typed[index], np.setdiff1d(unknown, filled.get(attribute.name, [])))
    return replace(cases, columns=tuple(column for column, _ in typed), cells=np.array([row for _, row in typed]))


def _with_dates_filled(aside: Mapping[str, pl.Series], order_by: str | None) -> Mapping[str, pl.Series]:
    """Where cases are tested in order, one that comes without its date gets the latest."""
    names = Labels(aside)
    if order_by is None or (index := names.find(order_by)) is None:
        return aside
    name = names.labels[index]
    dated = aside[name].drop_nulls()
    latest = dated[int(sort_keys(Table(pl.DataFrame({name: dated}), "the cases"), name).argmax())]
    return {**aside, name: aside[name].fill_null(latest)}


def _notes(expert: Expert, stored: TypedCases, merged: TypedCases, taught: TypedCases) -> Iterator[str]:
    gaps = np.isnan(taught.cells)
    if gaps.any():
        names = listing((column.name for column, row in zip(taught.columns, gaps, strict=True) if row.any()), most=8)
        some = f"{gaps.any(axis=0).sum():,} of the cases" if len(taught) > 1 else "the case"
        yield f"What was unknown in {some} was filled in from the most similar stored case: {names}."
    pairs = zip(expert.attributes, merged.columns, strict=False)
    if unordered := [was.name for was, now in pairs if was.ordered and was.labels != now.labels]:
        yield f"The values of {listing(unordered)} no longer have an order. To give one, learn from a recipe."
    constant = [name for name, texts in stored.aside.items() if texts.n_unique() == 1]
    if varying := [name for name in constant if merged.aside[name].drop_nulls().n_unique() > 1]:
        yield f"{listing(varying)} now varies, but is still set aside. To use it, `learn` from the whole table."


def _performance(expert: Expert, taught: TypedCases, batch: Batch) -> Performance:
    right, wrong = np.ones(len(taught), bool), []
    answers = interpret(expert.targets, *expert.reason(taught.recoded(expert.attributes)))
    for verdicts, column, truth in zip(answers, taught.targets, taught.truth, strict=True):
        hits = _hits(verdicts, taught.recoded([verdicts.target])[0])
        right &= hits
        wrong += [
            {
                "place": batch.table.place(case),
                "target": column.name,
                "taught": column.labels[int(truth[case])] if column.labels else truth.item(case),
                "answer": verdicts.values.item(case),
            }
            for case in np.flatnonzero(~hits)[:MOST_WRONG].tolist()
        ]
    return Performance(expert.record.held_out, int(right.sum()), wrong)


def _hits(verdicts: Verdicts, truth: Array) -> Array:
    if verdicts.intervals is None:
        return verdicts.codes == truth
    return (verdicts.intervals[:, 0] <= truth) & (truth <= verdicts.intervals[:, 1])
