"""Whether whole numbers are codes, whose order means nothing, or a quantity."""

import re
from collections.abc import Iterator

import numpy as np

from nnes.arrays import Array
from nnes.learning.screening import MEASURE_NAME, cells_of, parsed_if_possible
from nnes.model.subjects import words_of
from nnes.tables.columns import Numbers
from nnes.tables.table import Table

FEW_CLASSES = 10  # up to this many different whole numbers are classes
AMOUNTS_SPAN = 1000  # whole numbers this far apart look more like amounts than codes
MOST_CODES = 100  # of a target that only its cases show to be coded
MOST_ATTRIBUTE_CODES = 30
CASES_FOR_A_CODE = 3  # on average
SAMPLE_ROWS, SAMPLE_COLUMNS = 3_000, 60
SEPARATES = 0.8  # the share of some attribute's variance that lies between the codes
IN_ORDER = 0.25  # the correlation between the attributes' means at successive numbers, from which they are a quantity
CODE_NAME = re.compile(r"code$")
CLASS_NAME = re.compile(
    r"code$|\b(class|type|category|label|kind|fault|diagnosis|mode|cause|species|cluster)( id| no)?$"
)
COUNT_NAME = re.compile(r"\b(n|num|number|no|count|total|per|of|in|to|lines)\b.")


def why_classes(table: Table, target: Numbers) -> str | None:
    """Why a target's numbers are classes, if they are."""
    values = target.values[~np.isnan(target.values)]
    if not len(values) or (values % 1).any() or target.notation.style == "duration":
        return None
    distinct = len(np.unique(values))
    # Among amounts, copies of a row count once. Otherwise a few people's salaries would become the classes.
    cases = min(table.frame.n_unique(), len(values)) if np.ptp(values) >= AMOUNTS_SPAN else len(values)
    if distinct <= min(FEW_CLASSES, cases // 2):
        return f"has only {distinct} whole numbers"
    if distinct * CASES_FOR_A_CODE > len(values) or target.notation.unit:
        return None
    if _is_named(CLASS_NAME, target.name):
        return "is named as codes are, and its whole numbers repeat"
    numbered = values.min() in (0, 1) and np.ptp(values) < distinct and not _is_named(MEASURE_NAME, target.name)
    if numbered and FEW_CLASSES < distinct <= MOST_CODES and _order_means_nothing(table, target):
        return "has whole numbers whose order means nothing to the other columns"
    return None


def is_coded_attribute(column: Numbers) -> bool:
    if not _is_named(CODE_NAME, column.name):
        return False
    values = column.values[~np.isnan(column.values)]
    return not (values % 1).any() and 2 < len(np.unique(values)) <= min(
        MOST_ATTRIBUTE_CODES, len(values) // CASES_FOR_A_CODE
    )


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(words_of(name)) and not COUNT_NAME.search(words_of(name)))


def _order_means_nothing(table: Table, target: Numbers) -> bool:
    """Whether the cases of each number are alike, while those of successive numbers are no more alike than any."""
    rows = np.flatnonzero(~np.isnan(target.values))
    rows = np.random.default_rng(0).permutation(rows)[:SAMPLE_ROWS]
    _, codes, sizes = np.unique(target.values[rows], return_inverse=True, return_counts=True)
    if np.median(sizes) < CASES_FOR_A_CODE:
        return False
    profiles = [_profile(row, codes, sizes) for row in _varying(table.take(rows), target.name, codes)]
    if not profiles:
        return False
    explained, in_order = np.array(profiles).T
    return bool(explained.max() >= SEPARATES and np.average(in_order, weights=explained**2) < IN_ORDER)


def _varying(table: Table, target: str, codes: Array) -> Iterator[Array]:
    """The other columns, as ranks and as flags for common labels.

    A column that never varies within a code is left out: it describes a subject whose rows share the number.
    """
    names = [name for name in table.names if name != target]
    for column in parsed_if_possible(table, names[:: len(names) // SAMPLE_COLUMNS + 1]):
        _, ranks, counts = np.unique(cells_of(column), return_inverse=True, return_counts=True)
        if len(counts) < 2 or len(np.unique(ranks * len(codes) + codes)) < 1.5 * (codes.max() + 1):
            continue
        if isinstance(column, Numbers):
            yield (np.cumsum(counts) - counts / 2)[ranks]
        else:
            yield from ((ranks == label).astype(float) for label in np.argsort(-counts)[:FEW_CLASSES])


def _profile(row: Array, codes: Array, sizes: Array) -> tuple[float, float]:
    """The share of a column's variance between the codes, beyond chance; and its means' serial correlation."""
    means = np.bincount(codes, row) / sizes
    within = np.square(row - means[codes]).sum() / (len(row) - len(sizes))
    serial = 1 - np.square(np.diff(means)).mean() / (2 * means.var()) if means.var() else 0.0
    return max(0.0, 1 - within / row.var()), float(serial)
