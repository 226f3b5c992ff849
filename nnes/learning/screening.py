"""Which columns are of no use as attributes: constants, ids, dates, free text, and those that identify subjects."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.cases import Typed
from nnes.model.columns import Column
from nnes.model.subjects import subject_columns
from nnes.model.targets import Target
from nnes.tables.columns import Categories, Numbers, looks_like_dates, type_column
from nnes.tables.table import Table

MOST_VALUES = 1000  # of one category
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|num|number|key|index|serial|row|#)\.?$|^id[\W_])|[a-z]I[Dd]$")
CONSTANT = "the same in every case"
IDENTIFIES_SUBJECT = "it identifies the subject of a few rows each"
MOST_SUBJECTS = 0.9  # as a share of the rows; with more, hardly any subject has a second row

Parsed = Numbers | Categories  # a table's column, read but not yet given a role


def is_constant(column: Parsed) -> bool:
    cells = column.codes if isinstance(column, Categories) else np.nan_to_num(column.values, nan=np.inf)
    return bool((cells == cells[0]).all())


def why_useless(column: Parsed) -> str | None:
    """Why a column says nothing about a new case, if it does not."""
    if isinstance(column, Numbers):
        return "an id: it only numbers the rows" if _numbers_the_rows(column) else None
    if looks_like_dates(column):
        return "a date"
    counts = np.bincount(column.codes[column.codes >= 0])
    once = np.count_nonzero(counts == 1)
    if once > 3 and once > (0.5 if once > 20 else 0.8) * counts.sum():
        return "a name, id or free text: its values hardly repeat"
    return f"over {MOST_VALUES:,} different values" if len(counts) > MOST_VALUES else None


def _numbers_the_rows(column: Numbers) -> bool:
    values = column.values
    if (values[:100] % 1).any() or (values % 1).any():  # a fraction or a gap; the first test is a shortcut
        return False
    steps = np.diff(np.sort(values))
    if not steps.all():
        return False
    unbroken = len(values) >= 8 and (steps == 1).all()
    return bool(ID_NAME.search(column.name) or (unbroken and (values.min() <= 1 or (abs(np.diff(values)) == 1).all())))


def parsed_if_possible(table: Table, names: Iterable[str]) -> list[Parsed]:
    columns = []
    for name in names:
        with suppress(TableError):  # its bad cells may be why the column is ignored
            columns.append(type_column(table, name))
    return columns


def identifying(candidates: Sequence[Parsed], aside: Sequence[Parsed], evidence: Sequence[Typed]) -> list[Parsed]:
    """The candidate attributes and set-aside columns that identify subjects, judged beside the `evidence` columns."""
    suspects = [*candidates, *filter(_repeats_and_is_no_date, aside)]
    columns = [Column(each.name, each.labels if isinstance(each, Categories) else ()) for each in suspects]
    cells = [*map(cells_of, suspects), *(np.where(row == column.parse(""), np.nan, row) for column, row in evidence)]
    names = subject_columns([*columns, *(Target(each.name, each.labels) for each, _ in evidence)], cells)
    return [column for column in suspects if column.name in names]


def _repeats_and_is_no_date(column: Parsed) -> bool:
    return isinstance(column, Numbers) or (len(column.labels) < len(column.codes) and not looks_like_dates(column))


def subjects_of(columns: Sequence[Parsed]) -> tuple[str | None, Array | None]:
    """The name of the identifying column with the fewest subjects, and each case's subject number by that column.

    A case with a blank is a subject of its own.
    """
    found = []
    for column in columns:
        subjects = np.unique(cells_of(column), return_inverse=True, equal_nan=False)[1]
        if subjects.max() < MOST_SUBJECTS * len(subjects):
            found.append((column.name, subjects))
    return min(found, key=lambda each: each[1].max()) if found else (None, None)


def cells_of(column: Parsed) -> Array:
    """(cases,): numbers or labels' indices, with NaN for a gap."""
    return column.values if isinstance(column, Numbers) else np.where(column.codes < 0, np.nan, column.codes)
