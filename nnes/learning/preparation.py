"""From a table to a dataset: choose the targets and attributes, and say what was set aside and why."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError, UsageError, choices, listing
from nnes.learning.screening import (
    IDENTIFIES_SUBJECT,
    MOST_VALUES,
    gives_away,
    identifying,
    is_constant,
    subjects_of,
    why_useless,
)
from nnes.model.columns import BLANK, LARGEST, Attribute, Column, Target
from nnes.model.rounding import centre_and_scale, rounded_range
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings
from nnes.tables.columns import Categories, Numbers, looks_like_dates, type_column
from nnes.tables.table import Table
from nnes.training.dataset import Dataset

FEWEST_CASES = 4
FEW_CLASSES = 10  # up to this many different whole numbers are classes
AMOUNTS_SPAN = 1000  # whole numbers this far apart look more like amounts than codes

AnyColumn = TypeVar("AnyColumn", bound=Column)


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table  # the solved rows
    dataset: Dataset
    ignored: dict[str, str]  # column to reason
    notes: tuple[str, ...]
    recipe: Recipe  # with each choice written in, so that it makes the same ones on any part of the table
    subject: str | None = None  # the column that says whom each case is about, where subjects have several

    @property
    def subjects(self) -> Array | None:
        """(cases,): each one's subject, as a number."""
        return self.dataset.subjects

    def cases(self) -> Table:
        """The table with its attributes and targets in one spelling, whatever the file's was."""
        dataset = self.dataset
        columns = zip([*dataset.attributes, *dataset.targets], [*dataset.facts, *dataset.truth], strict=True)
        return Table(self.table.frame.with_columns(as_series(column, row) for column, row in columns))


def as_series(column: Column, row: Array) -> pl.Series:
    if column.labels:
        return pl.Series(column.name, column.labels).gather(row.astype(np.uint32))
    series = pl.Series(column.name, row)
    return series.replace(BLANK, None) if row.max() == BLANK else series


def prepare(table: Table, recipe: Recipe, settings: Settings) -> Prepared:
    recipe = _with_exact_names(recipe, table)
    solved, notes = _solved_rows(table, recipe)
    answers = [_target_column(solved, name, recipe.types.get(name), settings.task) for name in recipe.target]
    columns, ignored, identifiers = _attribute_columns(solved, recipe, settings, answers)
    subject, subjects = subjects_of(identifiers)
    attributes, facts = [], np.empty((len(columns), solved.rows))
    for column, row in zip(columns, facts, strict=True):
        attributes.append(_attribute(solved, column, recipe.orders.get(column.name), row))
    targets, truth = zip(*(_target(solved, column) for column in answers), strict=True)
    dataset = _with_rounded_ranges(Dataset(tuple(attributes), targets, facts, np.array(truth, float), subjects))
    notes += [note for column in [*columns, *answers] for note in column.notes] + _leak_notes(dataset, recipe)
    types = {each.name: "number" if each.is_number else "category" for each in [*attributes, *targets]}
    pinned = replace(recipe, ignore=tuple(ignored), types=types)
    return Prepared(solved, dataset, ignored, tuple(dict.fromkeys([*table.notes, *notes])), pinned, subject)


def column_named(table: Table, name: str) -> str:
    """A column's own name, from the user's spelling of it."""
    index = Labels(table.names).find(name)
    if index is None:
        raise UsageError(f"{table.origin} has no column '{name}'. {choices(name, table.names)}")
    return table.names[index]


def _with_exact_names(recipe: Recipe, table: Table) -> Recipe:
    names = set(table.names)

    def exact(given: Iterable[str]) -> list[str]:
        return [name if name in names else column_named(table, name) for name in given]

    ignore = tuple(exact(recipe.ignore))
    target = (
        tuple(dict.fromkeys(exact(recipe.target))) or tuple(name for name in table.names if name not in ignore)[-1:]
    )
    if not target or set(target) & set(ignore):
        raise UsageError(f"The target cannot be ignored: {listing(target or ignore)}.")
    by_column = {key: getattr(recipe, key) for key in ("types", "orders", "wording")}
    renamed = {key: dict(zip(exact(given), given.values(), strict=True)) for key, given in by_column.items()}
    return replace(recipe, target=target, ignore=ignore, **renamed)  # type: ignore[arg-type]


def _solved_rows(table: Table, recipe: Recipe) -> tuple[Table, list[str]]:
    unsolved = np.zeros(table.rows, bool)
    for name in recipe.target:
        column = type_column(table, name, recipe.types.get(name))
        unsolved |= np.isnan(column.values) if isinstance(column, Numbers) else column.codes < 0
    count = int(unsolved.sum())
    if table.rows - count < FEWEST_CASES:
        raise TableError(
            f"{table.origin} has too few cases: {table.rows - count} with a {listing(recipe.target)}. "
            f"Learning needs at least {FEWEST_CASES}."
        )
    if not count:
        return table, []
    note = f"Left out {count:,} row{'s' * (count > 1)} with a blank target, from {table.place(int(unsolved.argmax()))}."
    return table.take(np.flatnonzero(~unsolved)), [note]


def _target_column(table: Table, name: str, kind: str | None, task: str | None) -> Numbers | Categories:
    kind = {"class": "category", "value": "number", None: kind}[task]
    column = type_column(table, name, kind)
    if kind is None and isinstance(column, Numbers) and not (column.values % 1).any():
        distinct = len(np.unique(column.values))
        if distinct <= FEW_CLASSES and distinct <= _cases_behind(table, column) // 2:
            column = type_column(table, name, "category")
            note = f"{name} has only {distinct} whole numbers, so they are classes. For a quantity: `task='value'`."
            column = replace(column, notes=(*column.notes, note))
    if is_constant(column):
        what = "class" if isinstance(column, Categories) else "value"
        raise TableError(f"Every case has the same {what} of {name}, so there is nothing to learn. Check `target=`.")
    if isinstance(column, Categories) and len(column.labels) > min(MOST_VALUES, max(20, 0.8 * table.rows)):
        raise TableError(
            f"{name} has {len(column.labels):,} classes in {table.rows:,} cases; classes must repeat, and number "
            f"at most {MOST_VALUES:,}. Check `target=`, or use `task='value'` for a quantity."
        )
    return column


def _cases_behind(table: Table, column: Numbers) -> int:
    """Where the numbers look like amounts, copies count once, or a few people's pay would become the classes."""
    return table.frame.n_unique() if np.ptp(column.values) >= AMOUNTS_SPAN else table.rows


def _attribute_columns(
    table: Table, recipe: Recipe, settings: Settings, answers: Sequence[Numbers | Categories]
) -> tuple[list[Numbers | Categories], dict[str, str], list[Numbers | Categories]]:
    """The attributes' columns, the reason for setting each other one aside, and those that identify subjects."""
    roles = {settings.group: "it groups the rows", settings.order_by: "it orders the rows"}
    roles_by_column = {column_named(table, name): role for name, role in roles.items() if name}
    ignored = {name: role for name, role in roles_by_column.items() if name not in {*recipe.types, *recipe.target}}
    ignored |= dict.fromkeys(recipe.ignore, "as asked")
    candidates = [name for name in table.names if name not in ignored and name not in recipe.target]
    columns: list[Numbers | Categories] = []
    aside = _readable(table, [name for name in ignored if name not in recipe.target])
    for name in candidates:
        kind = "category" if name in recipe.orders else recipe.types.get(name)
        column = type_column(table, name, kind)
        # Saying a column's type is how a user keeps it; and a lone 1, 2, 3... is the x of a curve.
        wanted = kind is not None or (len(candidates) == 1 and isinstance(column, Numbers))
        reason = "the same in every case" if is_constant(column) else None if wanted else why_useless(column)
        if reason:
            ignored[name] = reason
        (aside if reason else columns).append(column)
    suspects = [*columns, *(each for each in aside if _repeats_and_is_no_date(each))]
    names = set(identifying(suspects, answers)) - {*recipe.types, *recipe.orders}.difference(ignored)
    ignored = dict.fromkeys(names, IDENTIFIES_SUBJECT) | ignored
    columns = [column for column in columns if column.name not in names]
    if not columns:
        reasons = listing(f"{name} ({reason})" for name, reason in ignored.items()) or "none"
        raise TableError(
            f"{table.origin} has no attribute to learn {listing(recipe.target)} from. Set aside: {reasons}."
        )
    ignored = {name: ignored[name] for name in table.names if name in ignored}
    return columns, ignored, [column for column in suspects if column.name in names]


def _readable(table: Table, names: Iterable[str]) -> list[Numbers | Categories]:
    columns = []
    for name in names:
        with suppress(TableError):  # its bad cells may be why the column is ignored
            columns.append(type_column(table, name))
    return columns


def _repeats_and_is_no_date(column: Numbers | Categories) -> bool:
    return isinstance(column, Numbers) or (len(column.labels) < len(column.codes) and not looks_like_dates(column))


def _attribute(table: Table, column: Numbers | Categories, order: Sequence[str] | None, out: Array) -> Attribute:
    """Describe a column, and write its facts to `out`."""
    if isinstance(column, Numbers):
        gaps = np.isnan(column.values)
        out[:] = np.where(gaps, BLANK, column.values)
        low, high = _range(table, column)
        typical = centre_and_scale(column.values[~gaps])[0] if gaps.any() else 0.0
        return Attribute(column.name, (), low, high, column.decimal, bool(gaps.any()), typical)
    if len(column.labels) > MOST_VALUES:
        raise TableError(f"{column.name} has {len(column.labels):,} values; a category may have {MOST_VALUES:,}.")
    blank = bool((column.codes < 0).any())
    labels = (*(_in_order(column, order) if order else column.labels), *[""] * blank)
    position = {label: index for index, label in enumerate(labels)}
    out[:] = np.array([position[label] for label in column.labels] + [len(labels) - 1])[column.codes]
    return Attribute(column.name, labels, blank=blank, ordered=bool(order))


def _in_order(column: Categories, order: Sequence[str]) -> list[str]:
    finder = Labels(order)
    ranks = {label: rank for label in column.labels if (rank := finder.find(label)) is not None}
    if unplaced := [label for label in column.labels if label not in ranks]:
        raise TableError(f"The order given for {column.name} leaves out {listing(unplaced)}. Add it to the recipe.")
    return sorted(ranks, key=ranks.__getitem__)


def _target(table: Table, column: Numbers | Categories) -> tuple[Target, Array]:
    if isinstance(column, Categories):
        return Target(column.name, column.labels), column.codes
    return Target(column.name, (), *_range(table, column), column.decimal), column.values


def _range(table: Table, column: Numbers) -> tuple[float, float]:
    low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    if max(-low, high) > LARGEST:
        row = int(np.nanargmax(abs(column.values)))
        raise TableError(
            f"{table.origin}, {table.place(row)}: {column.name} is {column.values[row]:g}, and numbers go up to "
            f"{LARGEST:g}. Correct the cell, or empty it."
        )
    if 0 < high - low < 1 / LARGEST:
        raise TableError(f"{column.name} varies by under {1 / LARGEST:g}. Give it in a smaller unit.")
    return low, high


def _with_rounded_ranges(dataset: Dataset) -> Dataset:
    """An exact range would be the figures of two individuals."""

    def widened(column: AnyColumn, row: Array) -> AnyColumn:
        if not column.is_number:
            return column
        filled = row != BLANK
        low, high = rounded_range(row[filled], dataset.individuals[filled])
        return replace(column, low=max(low, -LARGEST), high=min(high, LARGEST))

    attributes = tuple(widened(*each) for each in zip(dataset.attributes, dataset.facts, strict=True))
    targets = tuple(widened(*each) for each in zip(dataset.targets, dataset.truth, strict=True))
    return replace(dataset, attributes=attributes, targets=targets)


def _leak_notes(dataset: Dataset, recipe: Recipe) -> list[str]:
    asked = {name for name, words in recipe.wording.items() if words.question}  # these are known beforehand
    return [
        f"{attribute.name} all but gives {target.name} away. Is it known beforehand? "
        f"If not, leave it out with `ignore={attribute.name!r}`"
        for attribute, facts in zip(dataset.attributes, dataset.facts, strict=True)
        for target, truth in zip(dataset.targets, dataset.truth, strict=True)
        if len(dataset.attributes) > 1 and attribute.name not in asked and gives_away(attribute, facts, target, truth)
    ]
