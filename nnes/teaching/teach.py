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
from nnes.learning.preparation import as_series
from nnes.model.columns import UNKNOWN, Column
from nnes.model.outputs import Verdicts, interpret
from nnes.model.record import CasesInMemory
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.tables.dates import sort_keys
from nnes.tables.table import Table
from nnes.teaching.cases import Casebook, Offered, offered_cases, stored_cases
from nnes.teaching.gaps import filled_in
from nnes.teaching.merge import merge_as_new, merge_by_facts, merge_by_key

MOST_WRONG = 10  # listed


@dataclass(frozen=True)
class Standing:
    """How one version does."""

    held_out: Mapping[str, Mapping[str, Any]]  # scores, by target
    right: int  # of the taught cases; a value is right inside its interval
    wrong: list[dict[str, Any]]  # the first few others: place, target, taught and answer


@dataclass(frozen=True)
class Taught:
    expert: Expert  # not saved yet; the very same one where there was nothing new
    added: int
    changed: int
    unchanged: int
    before: Standing
    after: Standing
    notes: list[str] = field(default_factory=list)


def teach(
    expert: Expert, cases: Any, key: str | None = None, progress: Progress = silent, append: bool = False
) -> Taught:
    """Teach a table, or a list of dicts in which None is unknown.

    `key` is a column that tells the cases apart. With `append`, every row is a new case.
    """
    if key and append:
        raise UsageError("`append=True` adds every row, and `key=` updates the known ones. Give just one of them.")
    progress("Reading the cases", 0)
    stored, offered = stored_cases(expert), offered_cases(expert, cases, keyed=bool(key))
    if key:
        merged = merge_by_key(stored, offered, key)
    else:
        merged = merge_as_new(stored, offered) if append else merge_by_facts(stored, offered, _origins(expert))
    notes, learned = [*offered.notes, *merged.notes], expert
    if merged.added or merged.changed:
        learned = _learn_again(expert, merged.book, offered.table.origin, progress)
        notes += [*_notes(expert, stored, merged.book, merged.taught), *learned.record.notes]
        learned = replace(learned, record=replace(learned.record, notes=tuple(notes)))
    before, after = (_standing(each, merged.taught, offered) for each in (expert, learned))
    unchanged = len(merged.taught) - merged.added - merged.changed
    return Taught(learned, merged.added, merged.changed, unchanged, before, after, notes)


def reword(expert: Expert, recipe: Recipe) -> Expert:
    """The same weights, with a recipe's questions, units, costs, meanings and advice for the columns that it words."""
    names = Labels(expert.record.columns)
    wording = dict(expert.wording)
    for name, words in recipe.wording.items():
        if (index := names.find(name)) is not None:
            wording[names.labels[index]] = words
        elif name not in recipe.ignore:
            raise RecipeError(f"{expert.name or 'The expert'} has no column '{name}'. {choices(name, names.labels)}")
    return replace(expert, wording=wording, about=recipe.about or expert.about)


def _origins(expert: Expert) -> list[str]:
    """The tables that its cases came from, the latest last."""
    return expert.record.origin.split(" + ")


def _learn_again(expert: Expert, book: Casebook, origin: str, progress: Progress) -> Expert:
    record = expert.record
    columns = {each.name: as_series(each, row) for each, row in zip(book.columns, filled_in(book), strict=True)}
    columns |= _with_places_in_order(book.aside, record.given.get("order_by"))
    origins = " + ".join([*(each for each in _origins(expert) if each != origin), origin])
    frame = pl.DataFrame({name: columns[name] for name in record.columns})
    learned = acquire(Table(frame, origins, headerless=record.headerless, unit="case"), _recipe(expert, book), progress)
    cases, gaps = learned.require_cases("Teaching"), np.isnan(book.cells)
    filled = {each.name: np.flatnonzero(row) for each, row in zip(book.columns, gaps, strict=True) if row.any()}
    return replace(
        _with_decimal_marks(learned, {column.name: column.decimal for column in book.columns}),
        record=replace(learned.record, ignored={**learned.record.ignored, **record.ignored}),  # the first reasons
        cases=CasesInMemory(cases.table(), cases.held_out(), filled),
    )


def _recipe(expert: Expert, book: Casebook) -> Recipe:
    """The choices that were made the first time."""
    disordered = _disordered(expert, book)
    return Recipe(
        name=expert.name,
        about=expert.about,
        target=tuple(target.name for target in expert.targets),
        ignore=tuple(expert.record.ignored),
        types={column.name: "number" if column.is_number else "category" for column in book.columns},
        orders={each.name: each.labels for each in expert.attributes if each.ordered and each.name not in disordered},
        wording=expert.wording,
        settings=expert.record.given,
    )


def _disordered(expert: Expert, book: Casebook) -> list[str]:
    """The ordered attributes that have a new value, whose place nobody has given."""
    pairs = zip(expert.attributes, book.columns, strict=False)
    return [was.name for was, now in pairs if was.ordered and was.labels != now.labels]


def _with_places_in_order(aside: Mapping[str, pl.Series], order_by: str | None) -> Mapping[str, pl.Series]:
    """Where cases are tested in order, one that comes without its date counts among the latest."""
    names = Labels(aside)
    if order_by is None or (index := names.find(order_by)) is None:
        return aside
    name = names.labels[index]
    dated = aside[name].drop_nulls()
    latest = dated[int(sort_keys(Table(pl.DataFrame({name: dated}), "the cases"), name).argmax())]
    return {**aside, name: aside[name].fill_null(latest)}


def _with_decimal_marks(expert: Expert, marks: Mapping[str, str]) -> Expert:
    """Stored numbers no longer show how their file wrote them, and later files will be written the same way."""
    attributes = tuple(replace(each, decimal=marks[each.name]) for each in expert.attributes)
    return replace(
        expert,
        encoding=replace(expert.encoding, attributes=attributes),
        background=replace(expert.background, attributes=attributes),
        targets=tuple(replace(each, decimal=marks[each.name]) for each in expert.targets),
    )


def _notes(expert: Expert, stored: Casebook, book: Casebook, taught: Casebook) -> Iterator[str]:
    gaps = np.isnan(taught.cells)
    if gaps.any():
        names = listing((column.name for column, row in zip(taught.columns, gaps, strict=True) if row.any()), most=8)
        some = f"{gaps.any(axis=0).sum():,} of the cases" if len(taught) > 1 else "the case"
        yield f"What was unknown in {some} was filled in from the most similar stored case: {names}."
    if disordered := _disordered(expert, book):
        yield f"The values of {listing(disordered)} no longer have an order. To give one, learn from a recipe."
    constant = [name for name, texts in stored.aside.items() if texts.n_unique() == 1]
    if varying := [name for name in constant if book.aside[name].drop_nulls().n_unique() > 1]:
        yield f"{listing(varying)} now varies, but is still set aside. To use it, `learn` from the whole table."


def _standing(expert: Expert, taught: Casebook, offered: Offered) -> Standing:
    rows = {column.name: (column, row) for column, row in zip(taught.columns, taught.cells, strict=True)}
    facts = np.array([_recoded(*rows[attribute.name], attribute) for attribute in expert.attributes])
    right, wrong = np.ones(len(taught), bool), []
    for verdicts in interpret(expert.targets, *expert.reason(facts)):
        column, truth = rows[verdicts.target.name]
        hits = _hits(verdicts, _recoded(column, truth, verdicts.target))
        right &= hits
        wrong += [
            {
                "place": offered.table.place(case),
                "target": column.name,
                "taught": column.labels[int(truth[case])] if column.labels else truth.item(case),
                "answer": verdicts.values.item(case),
            }
            for case in np.flatnonzero(~hits)[:MOST_WRONG].tolist()
        ]
    return Standing(expert.record.held_out, int(right.sum()), wrong)


def _recoded(column: Column, row: Array, other: Column) -> Array:
    """Cells by the indices of another version's labels. One that it lacks is unknown."""
    if column.is_number:
        return row
    theirs = [UNKNOWN if (code := other.finder.find(label)) is None else code for label in column.labels]
    return np.array([*theirs, UNKNOWN])[np.nan_to_num(row, nan=-1).astype(int)]


def _hits(verdicts: Verdicts, truth: Array) -> Array:
    if verdicts.intervals is None:
        return verdicts.codes == truth
    return (verdicts.intervals[:, 0] <= truth) & (truth <= verdicts.intervals[:, 1])
