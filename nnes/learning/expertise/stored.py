"""An expert's stored cases, as its rules and its background need them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.learning.cases import Typed
from nnes.learning.screening import identifying, parsed_if_possible, subjects_of
from nnes.model.columns import BLANK, UNKNOWN, Column
from nnes.model.facts import decoded
from nnes.model.model import Model
from nnes.tables.table import Table
from nnes.training.dataset import Dataset


def known_facts(expert: Model) -> Array:
    """(features, cases), without the facts that teaching filled in: no rule may fire on a guess."""
    facts = expert.solved.given.copy()
    for name, cases in expert.require_cases("Checking rules").filled().items():
        if attribute := expert.layout.find(name):
            rows = expert.layout.rows(attribute)
            facts[rows.start : rows.stop, cases] = UNKNOWN
    return facts


def solved_dataset(expert: Model) -> Dataset:
    solved = expert.solved
    columns = zip((*expert.features, *expert.targets), (*solved.facts, *solved.truth), strict=True)
    complete = [(column, row) for column, row in columns if not np.isnan(row).any()]
    _, subjects = subjects_of(identifying([], parsed_if_possible(solved.table, expert.record.ignored), complete))
    return Dataset(expert.features, expert.targets, solved.facts, solved.truth, subjects)


def with_cells(table: Table, columns: Iterable[Typed]) -> Table:
    """The table with these cells in those of the columns that it has."""
    series = [series_with_gaps(column, row) for column, row in columns if column.name in table.names]
    return replace(table, frame=table.frame.with_columns(series)) if series else table


def series_with_gaps(column: Column, row: Array) -> pl.Series:
    """Cells as they are stored, with null for an unknown one."""
    return decoded(column, np.where(row == BLANK, UNKNOWN, row)).alias(column.name)
