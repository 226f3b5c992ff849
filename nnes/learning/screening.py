"""Which columns cannot teach anything, and which teach suspiciously much."""

import re
from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute, Column, Target
from nnes.model.subjects import subject_columns
from nnes.tables.columns import Categories, Numbers, looks_like_dates

MOST_VALUES = 1000  # of one category
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|num|number|key|index|serial|row|#)\.?$|^id[\W_])|[a-z]I[Dd]$")
IDENTIFIES_SUBJECT = "it identifies the subject of a few rows each"
MOST_SUBJECTS = 0.9  # for each row; with more, next to no subject has a second row
SAMPLE = 5000  # cases enough to see that a column gives the answer away


def is_constant(column: Numbers | Categories) -> bool:
    cells = column.codes if isinstance(column, Categories) else np.nan_to_num(column.values, nan=np.inf)
    return bool((cells == cells[0]).all())


def why_useless(column: Numbers | Categories) -> str | None:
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
    if (values[:100] % 1).any() or (values % 1).any():  # NaN counts too; the first test is only quicker
        return False
    steps = np.diff(np.sort(values))
    if not steps.all():
        return False
    unbroken = len(values) >= 8 and (steps == 1).all()
    return bool(ID_NAME.search(column.name) or (unbroken and (values.min() <= 1 or (abs(np.diff(values)) == 1).all())))


def identifying(columns: Sequence[Numbers | Categories], answers: Sequence[Numbers | Categories]) -> list[str]:
    """The names of the columns that identify subjects."""
    described = [Column(each.name, each.labels if isinstance(each, Categories) else ()) for each in columns]
    described += [Target(each.name, each.labels if isinstance(each, Categories) else ()) for each in answers]
    return subject_columns(described, [_cells(each) for each in (*columns, *answers)])


def subjects_of(columns: Sequence[Numbers | Categories]) -> tuple[str | None, Array | None]:
    """Of some columns that identify subjects, the one with the fewest, and each case's subject by it, as a number.

    A case with a blank is a subject of its own.
    """
    found = []
    for column in columns:
        subjects = np.unique(_cells(column), return_inverse=True, equal_nan=False)[1]
        if subjects.max() < MOST_SUBJECTS * len(subjects):
            found.append((column.name, subjects))
    return min(found, key=lambda each: each[1].max()) if found else (None, None)


def _cells(column: Numbers | Categories) -> Array:
    return column.values if isinstance(column, Numbers) else np.where(column.codes < 0, np.nan, column.codes)


def gives_away(attribute: Attribute, facts: Array, target: Target, truth: Array) -> bool:
    """Whether one attribute, alone, removes nearly all of the trivial guess's error.

    Each case is guessed from its neighbour in the attribute's order, or from the others that share its value.
    """
    if len(facts) < 20:
        return False
    stride = -(-len(facts) // SAMPLE)
    facts, truth = facts[::stride], truth[::stride]
    if attribute.is_number:
        # A fixed shuffle breaks ties, since the rows may be sorted by the target.
        order = np.lexsort((np.random.default_rng(0).random(len(facts)), facts))
        guess, truth, left = truth[order[:-1]], truth[order[1:]], 0.04
    else:
        guess, left = _guess_from_others(facts.astype(int), target, truth), 0.1
    if target.is_number:
        return bool(np.mean((guess - truth) ** 2) < 0.01 * truth.var())
    return bool(np.mean(guess != truth) < left * (1 - np.bincount(truth.astype(int)).max() / len(truth)))


def _guess_from_others(codes: Array, target: Target, truth: Array) -> Array:
    others = np.bincount(codes)[codes] - 1
    if target.is_number:
        return np.where(others > 0, (np.bincount(codes, truth)[codes] - truth) / np.maximum(others, 1), truth.mean())
    counts = np.zeros((codes.max() + 1, target.width))
    np.add.at(counts, (codes, truth.astype(int)), 1)
    return np.where(others > 0, counts.argmax(axis=1)[codes], -1)
