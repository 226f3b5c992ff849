"""Which cases to hold out, so that a held-out figure says how new cases will fare."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.copies import copies
from nnes.learning.drift_check import FEWEST_TESTED, drifts
from nnes.learning.preparation import Prepared
from nnes.learning.roles import column_named
from nnes.learning.splits import BLOCKS, from_folds, later_blocks, strata, stratified_folds
from nnes.learning.timeline import Timeline
from nnes.recipes.settings import Settings
from nnes.tables.categories import GAP, categorise
from nnes.tables.dates import sort_keys
from nnes.tables.table import Table
from nnes.training.dataset import Dataset, Splits


@dataclass(frozen=True, eq=False)
class Validation:
    """How one table's cases are held out."""

    groups: Array  # (cases,): equal for the cases that stay together: a group's, a subject's, or copies
    group: str | None = None  # the column that names the groups or subjects
    timeline: Timeline | None = None  # where later cases are the test

    def as_dict(self) -> dict[str, str | None]:
        if self.timeline:
            return {"by": "time", "column": self.timeline.column, **({"group": self.group} if self.group else {})}
        return {"by": "group" if self.group else "random", "column": self.group}

    def take(self, cases: Array) -> "Validation":
        timeline = self.timeline and replace(self.timeline, times=self.timeline.times[cases])
        return replace(self, groups=self.groups[cases], timeline=timeline)

    def folds(self, dataset: Dataset, count: int, rng: Generator) -> Splits:
        """Stratified folds, whatever the time."""
        groups = self.groups if (self.groups != self.groups[0]).any() else np.arange(len(dataset))
        return from_folds(stratified_folds(strata(dataset), groups, count, rng))

    def blocks(self, count: int = BLOCKS) -> Splits:
        """Blocks of later cases; none without a timeline, or where all the cases have one time."""
        times = self.timeline.times if self.timeline else np.zeros(len(self.groups))
        return later_blocks(times, count, self.groups if self.group else None)

    def variance(self, truth: Array, tested: Array) -> float | None:
        """The variance of `truth` (cases,) within each block's tested cases. None without blocks, or where it is 0.

        R² is measured against this. The next cases are of one period, so the trend between blocks is no part of what
        there is to explain in them.
        """
        if not self.timeline:
            return None
        periods = later_blocks(self.timeline.times, BLOCKS).test[:, tested]
        blocks = [truth[tested[period]] for period in periods if period.sum() > 1]
        if not (squares := sum(len(each) * each.var() for each in blocks)):
            return None
        unbiased = squares / sum(len(each) - 1 for each in blocks)
        return float(unbiased * (1 - 1 / len(tested)))  # R² divides by the count, and not by one fewer


def choose_validation(prepared: Prepared, settings: Settings) -> Validation:
    """Follow the settings. Otherwise keep subjects together, and test on later cases if those prove harder."""
    validation = _grouped(prepared, settings)
    if settings.order_by:
        return _ordered(validation, prepared.table, column_named(prepared.table, settings.order_by))
    if settings.split == "auto" and not settings.group and prepared.timeline:
        dated = replace(validation, timeline=prepared.timeline)
        if len(dated.blocks().tested) >= FEWEST_TESTED and drifts(prepared.dataset, prepared.timeline, dated.groups):
            return dated
    return validation


def _grouped(prepared: Prepared, settings: Settings) -> Validation:
    table, dataset = prepared.table, prepared.dataset
    if settings.group:
        column = categorise(table, column_named(table, settings.group))
        if (column.codes == column.codes[0]).all():
            raise TableError(f"Every row has the same {column.name}, so there is no group to hold out.")
        return Validation(column.codes, column.name)
    if dataset.subjects is None or settings.split in ("random", "row"):
        return Validation(copies(dataset))
    return Validation(_subjects_or_copies(dataset.subjects, copies(dataset)), prepared.subject)


def _subjects_or_copies(subjects: Array, copies: Array) -> Array:
    """(cases,): equal for the cases of one subject. A subject's only case goes with its copies instead."""
    _, first, copy_of = np.unique(copies, return_index=True, return_inverse=True)
    return np.where(np.bincount(subjects)[subjects] > 1, subjects, subjects[first[copy_of]])


def _ordered(validation: Validation, table: Table, name: str) -> Validation:
    """A case with no time, as a taught one may be, is learned from but not tested."""
    dated, times = categorise(table, name).codes != GAP, np.full(table.rows, np.nan)
    if not dated.any():
        raise TableError(f"Cannot order by '{name}': it is blank in every row.")
    times[dated] = sort_keys(table.take(dated), name)
    if np.nanmin(times) == np.nanmax(times):
        raise TableError(f"Every row has the same {name}, so there are no later rows to test on.")
    ordered = replace(validation, timeline=Timeline(name, times))
    if not len(ordered.blocks()):
        raise TableError(f"No later row can be tested on earlier rows of another {validation.group}.")
    return ordered
