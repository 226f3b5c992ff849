"""Numbers far from all the rest. A stand-in such as -999 is a gap; any other extreme is named, and kept."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nnes.arrays import Array
from nnes.cells import spell
from nnes.errors import listing
from nnes.learning.screening import Parsed
from nnes.tables.columns import Numbers
from nnes.tables.table import Table

FAR = 3  # the distance from the nearest other number, in ranges of those others
MOST_AT_ONE_END = 3  # different numbers
FEWEST_CASES = 20  # with fewer, no number is called extreme
# Runs of nines, with the neighbours that surveys use; -1 and -9; and the limits of machine types.
STAND_IN = re.compile(
    r"-?(9{2,}[789]|8{3,}|7{4,})(\.(9+|25))?|-?99|-99\.9+|-[19]|-?3276[78]|65535|-?214748364[78]|4294967295|"
    r"-?(1|3\.40\d*|9\.9\d*)e\+(20|3\d)"
)


def without_stand_ins(table: Table, column: Numbers) -> Numbers:
    """The column with its stand-ins as gaps, remembered in its notation and named in a note."""
    found = _stand_ins(column.values)
    if not found:
        return column
    rows = np.isin(column.values, found)
    places = listing(map(table.place, np.flatnonzero(rows)[:3].tolist()))
    more = f" and {rows.sum() - 3:,} more" if rows.sum() > 3 else ""
    note = (
        f"In '{column.name}', read {listing(map(spell, found))} as no reading, being far from the rest: {places}{more}."
    )
    notation = replace(column.notation, stand_ins=found)
    return Numbers(column.name, np.where(rows, np.nan, column.values), notation, (*column.notes, note))


def _stand_ins(values: Array) -> tuple[float, ...]:
    ends = (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf))
    if not any(map(_is_customary, ends)):
        return ()
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    below, above = _customary_run(levels), _customary_run(levels[::-1])
    # A customary number next to the rest may be a real one, so the widest runs are tried first.
    for low in range(below, -1, -1):
        for high in range(above, -1, -1):
            rest, ends_at = levels[low : len(levels) - high], [*range(low), *range(len(levels) - high, len(levels))]
            enough = len(rest) >= 2 and counts.sum() - counts[ends_at].sum() >= 5
            if enough and all(_is_apart(levels[at], counts[at], rest) for at in ends_at):
                return tuple(levels[ends_at].tolist())
    return ()


def _is_customary(number: float) -> bool:
    return bool(STAND_IN.fullmatch(spell(float(number))))


def _customary_run(levels: Array) -> int:
    """How many of the first numbers are customary stand-ins."""
    return [*map(_is_customary, levels[:MOST_AT_ONE_END]), False].index(False)


def _is_apart(number: float, count: int, rest: Array) -> bool:
    """Whether a customary stand-in is too far from the other numbers, which are sorted, to be one of them."""
    if number <= -99 and rest[0] >= 0:
        return True
    if number > 0 and np.mean(rest.round(2) % 10 >= 9) > 0.5:  # prices such as 199, 299 and 999
        return False
    distance, span = max(rest[0] - number, number - rest[-1]), rest[-1] - rest[0]
    if abs(number) >= 777 and count > 1:
        return bool(distance > FAR / 2 * span)
    return bool(distance > FAR * span and (number != -1 or rest[0] > 0))


def extreme_notes(table: Table, columns: Sequence[Parsed]) -> list[str]:
    """One note that says where the extremes are. It quotes no value, since each is one case's own."""
    found = [
        f"'{column.name}' on {' and '.join(map(table.place, rows))}"
        for column in columns
        if isinstance(column, Numbers) and (rows := _extreme_rows(column.values))
    ]
    return [f"Far from all the rest, and kept: {listing(found, 3)}. Correct any that is a mistake."] if found else []


def _extreme_rows(values: Array) -> list[int]:
    """The few rows at either end that a gap of FAR times the others' range parts from them."""
    numbers = values[~np.isnan(values)]
    if len(numbers) < FEWEST_CASES:
        return []
    few = MOST_AT_ONE_END + 1
    parted = np.partition(numbers, (few, -few - 1))
    lowest, highest = np.sort(parted[:few]), np.sort(parted[-few:])[::-1]
    low, high = lowest[-1], highest[-1]
    if low == high:  # nearly constant, so that any other number would be far
        return []
    above = [top for top, under in pairwise(highest) if top - under > FAR * (under - low)]
    below = [bottom for bottom, over in pairwise(lowest) if over - bottom > FAR * (high - over)]
    return np.flatnonzero((values >= min(above, default=np.inf)) | (values <= max(below, default=-np.inf))).tolist()
