"""Which columns are of no use as attributes: constants, ids, dates, free text, and those that identify subjects."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.cases import Typed
from nnes.learning.telling_blanks import tell_the_answer
from nnes.model.columns import Column
from nnes.model.subjects import BIRTH, subject_columns, words_of
from nnes.model.targets import Target
from nnes.tables import units
from nnes.tables.categories import Categories
from nnes.tables.columns import MOST_LEVELS, Numbers, type_column
from nnes.tables.dates import looks_like_dates
from nnes.tables.notation import RATIO
from nnes.tables.table import Table

MOST_VALUES = 1000  # of one category
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|num|number|key|index|serial|row|#)\.?$|^id[\W_])|[a-z]I[Dd]$")
ROW_NAME = re.compile(r"^(x|n|column \d+|unnamed.*|rownames)?$|\b(obs|observation|case|sample|record|run|trial|item)$")
MEASURE_NAME = re.compile(
    r"\b(temp|press|dos[ei]|concentr|speed|veloc|dist|depth|height|length|width|diam|weight|mass|load|angle|volt|"
    r"current|power|freq|humid|altitud|thick|percent|(age|ph|rpm|size|hours|minutes|seconds|days|weeks|years)\b)"
)
# Blanks are a value from ENOUGH_BLANKS on. In a small table a share of the cases will do, down to FEWEST_BLANKS.
ENOUGH_BLANKS, BLANK_SHARE, FEWEST_BLANKS = 20, 0.1, 4
COMMON_STAND_INS = 0.25  # as a share of the cases
CONSTANT = "the same in every case"
DATE = "a date"
IDENTIFIES_SUBJECT = "it identifies the subject of a few rows each"
SUBJECT_KINDS = ("text", "date")  # these stay attributes, even where they identify subjects
MOST_SUBJECTS = 0.9  # as a share of the rows; with more, hardly any subject has a second row

Parsed = Numbers | Categories  # a table's column, read but not yet given a role


def are_enough_blanks(gaps: Array, has_stand_ins: bool, targets: Sequence[Typed] = ()) -> bool:
    """Whether blanks (cases,) are a value of their own: they are many, or they tell one of the `targets`.

    A stand-in such as -999 means unknown, unless it is so common that it must be a state, such as "never serviced".
    """
    count, cases = np.count_nonzero(gaps), len(gaps)
    if has_stand_ins and count <= COMMON_STAND_INS * cases:
        return False
    enough = min(ENOUGH_BLANKS, max(FEWEST_BLANKS, BLANK_SHARE * cases), cases / 2)
    return bool(count >= enough) or tell_the_answer(gaps, targets)


def has_rare_blanks(column: Parsed, targets: Sequence[Typed]) -> bool:
    gaps = np.isnan(cells_of(column))
    has_stand_ins = isinstance(column, Numbers) and bool(column.notation.stand_ins)
    return bool(gaps.any()) and not are_enough_blanks(gaps, has_stand_ins, targets)


def is_constant(column: Parsed, targets: Sequence[Typed] = ()) -> bool:
    cells = cells_of(column)
    cells = cells[~np.isnan(cells)] if has_rare_blanks(column, targets) else np.nan_to_num(cells, nan=np.inf)
    return bool((cells == cells[0]).all())


def why_useless(column: Parsed) -> str | None:
    """Why a column says nothing about a new case, if it does not."""
    if isinstance(column, Numbers):
        return "an id: it only numbers the rows" if _numbers_the_rows(column) else None
    if looks_like_dates(column) and not _are_few_times(column):
        return DATE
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
    if ID_NAME.search(column.name) or not unbroken:
        return bool(ID_NAME.search(column.name))
    if MEASURE_NAME.search(words_of(column.name)) or units.known(column.notation.unit):
        return False
    # Rows are numbered from 0 or 1, or as serial numbers. A short series from 20, say, is a setting that was stepped.
    in_order = (abs(np.diff(values)) == 1).all()
    is_serial = values.min() >= 100 or len(values) > 100 or bool(ROW_NAME.search(words_of(column.name)))
    return bool(values.min() in (0, 1) or (in_order and is_serial))


def _are_few_times(column: Categories) -> bool:
    """Whether labels such as 1:10 or 06:00 are a few ratios or shifts, rather than the times of the rows."""
    return len(column.labels) <= min(MOST_LEVELS, len(column.codes) // 2) and all(map(RATIO.fullmatch, column.labels))


def parsed_if_possible(table: Table, names: Iterable[str]) -> list[Parsed]:
    columns = []
    for name in names:
        with suppress(TableError):  # its bad cells may be why the column is ignored
            columns.append(type_column(table, name))
    return columns


def identifying(candidates: Sequence[Parsed], aside: Sequence[Parsed], evidence: Sequence[Typed]) -> list[Parsed]:
    """The candidate attributes and set-aside columns that identify subjects, judged beside the `evidence` columns."""
    suspects = [*candidates, *filter(_may_identify, aside)]
    columns = [Column(each.name, each.labels if isinstance(each, Categories) else ()) for each in suspects]
    cells = [*map(cells_of, suspects), *(np.where(row == column.parse(""), np.nan, row) for column, row in evidence)]
    names = subject_columns([*columns, *(Target(each.name, each.labels) for each, _ in evidence)], cells)
    return [column for column in suspects if column.name in names]


def _may_identify(column: Parsed) -> bool:
    """Rows of one day are not about one subject, but rows with one date of birth may be."""
    if isinstance(column, Numbers):
        return True
    return len(column.labels) < len(column.codes) and (is_birth_date(column) or not looks_like_dates(column))


def is_birth_date(column: Categories) -> bool:
    return bool(BIRTH.search(words_of(column.name))) and looks_like_dates(column)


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
