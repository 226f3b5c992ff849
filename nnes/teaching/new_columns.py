"""Columns that the stored cases lack: new ones in a taught table, and the facts that a recipe declares.

Either is stored as soon as it is taught, and learned from once enough cases have it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from nnes.errors import listing
from nnes.learning import roles
from nnes.learning.cases import Typed, TypedCases
from nnes.learning.expertise.stored import series_with_gaps
from nnes.learning.expertise.vocabulary import TOO_FEW
from nnes.learning.screening import CONSTANT, why_useless
from nnes.model.columns import UNKNOWN, Attribute, Column
from nnes.model.record import Record
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings
from nnes.tables.columns import Numbers, type_column
from nnes.tables.table import Table
from nnes.teaching.batch import Batch
from nnes.teaching.merge import Merged

FEWEST_KNOWN = 10  # cases that must have a fact before a network learns from it
LEAST_SHARE = 0.25  # of the cases, for a declared fact: it cannot be left blank in the rest, as rules read it


class Promotion(NamedTuple):
    cases: TypedCases
    reasons: dict[str, str]  # why each new column is still set aside
    notes: list[str]


def waiting_columns(record: Record, cases: TypedCases) -> list[str]:
    """The set-aside columns that teaching has added, and that no network has learned from yet."""
    return [name for name in cases.aside if record.ignored.get(name, TOO_FEW) == TOO_FEW]


def widened(stored: TypedCases, taught: TypedCases) -> TypedCases:
    """The stored cases, with nothing in the columns that only the taught ones have."""
    nothing = pl.repeat(None, len(stored), dtype=pl.String, eager=True)
    return replace(stored, aside={**dict.fromkeys(taught.aside, nothing), **stored.aside})


def without_new_facts(stored: TypedCases, batch: Batch) -> Batch:
    """For matching a table's rows: a stored case is the same case, though it comes back with one more fact."""
    never_known = np.array([_is_declared(column) and np.isnan(row).all() for column, row in stored])
    if batch.manual or not len(stored) or not never_known.any():
        return batch
    return replace(batch, cases=replace(batch.cases, cells=np.where(never_known[:, None], UNKNOWN, batch.cases.cells)))


def with_new_facts(merged: Merged, stored: TypedCases, taught: TypedCases, waiting: list[str]) -> Merged:
    """Give each case what its taught row says in the declared and the waiting columns."""
    cells, aside, at = merged.cases.cells.copy(), dict(merged.cases.aside), merged.positions
    for index in (index for index, column in enumerate(taught.columns) if _is_declared(column)):
        cells[index, at] = np.where(np.isnan(taught.cells[index]), cells[index, at], taught.cells[index])
    for name in (name for name in waiting if name in taught.aside):
        given = taught.aside[name]
        aside[name] = aside[name].clone().scatter(at, given.zip_with(given.is_not_null(), aside[name].gather(at)))
    cases = replace(merged.cases, cells=cells, aside=aside)
    changed = stored.fingerprints(waiting) != cases.take(np.arange(len(stored))).fingerprints(waiting)
    own = replace(merged.taught, cells=np.where(np.isnan(taught.cells), merged.taught.cells, taught.cells))
    return replace(merged, cases=cases, taught=own, changed=max(merged.changed, int(changed.sum())))


def with_waiting_learned(cases: TypedCases, waiting: list[str]) -> Promotion:
    """Each new column that enough cases have is typed and screened as `learn` would. Older cases are blank in it."""
    if not waiting:
        return Promotion(cases, {}, [])
    targets = [(column, row) for column, row in cases if isinstance(column, Target)]
    table = replace(cases.header, frame=pl.DataFrame({name: cases.aside[name] for name in waiting}))
    reasons = {name: why for name in waiting if (why := _why_not_yet(table, name))}
    recipe = Recipe(target=tuple(column.name for column, _ in targets), ignore=tuple(reasons))
    found = roles.attribute_columns(table, recipe, Settings(), targets, {})
    reasons = {name: TOO_FEW if why == CONSTANT else why for name, why in (found.ignored | reasons).items()}
    learned = [column.name for column, _ in found.attributes]
    notes = [f"Now learned from too: {listing(learned)}. Cases that lack it count as blank."] * bool(learned)
    aside = {name: texts for name, texts in cases.aside.items() if name not in learned}
    attributes = [(column, row) for column, row in cases if isinstance(column, Attribute)]
    typed = [*attributes, *found.attributes, *targets]
    return Promotion(_retyped(cases, typed, aside), reasons, [*notes, *found.notes])


def _why_not_yet(table: Table, name: str) -> str | None:
    known = table.take(table.column(name).is_not_null().to_numpy())
    if known.rows < min(FEWEST_KNOWN, table.rows):
        return TOO_FEW
    column = type_column(known, name)
    return why_useless(column) if isinstance(column, Numbers) else None


def with_declared_learned(cases: TypedCases, record: Record) -> TypedCases:
    """A declared fact that enough cases have becomes an attribute. The others are set aside, for the rules alone."""
    typed, aside = list[Typed](), dict(cases.aside)
    for column, row in cases:
        known = row[~np.isnan(row)]
        if not isinstance(column, Attribute) or not _is_declared(column):
            typed.append((column, row))
        elif _are_enough(known, len(cases)) and column.name not in record.guidance.get("aside", ()):
            typed.append((replace(column, origin="cases"), row))
        elif len(known) or column.name in record.columns:
            aside[column.name] = series_with_gaps(column, row).alias("")
    return _retyped(cases, typed, aside)


def _are_enough(known: np.ndarray, cases: int) -> bool:
    return len(known) >= max(FEWEST_KNOWN, LEAST_SHARE * cases) and len(np.unique(known)) > 1


def _is_declared(column: Column) -> bool:
    return isinstance(column, Attribute) and column.origin == "declared"


def _retyped(cases: TypedCases, typed: list[Typed], aside: dict[str, pl.Series]) -> TypedCases:
    cells = np.array([row for _, row in typed], float)
    return replace(cases, columns=tuple(column for column, _ in typed), cells=cells, aside=aside)
