"""Whether a row names the columns or is a case, judged by the rows below it."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nnes import cells

JUDGED_COLUMNS = 50  # at each end of a wide table, which are enough to tell a header by
JUDGED_CELLS = 20

Row = Sequence[str]


@dataclass(frozen=True)
class Evidence:
    """How many of a row's cells suggest a header, and how many a case, compared with the cells below them."""

    names: int  # words above numbers
    unique_words: int  # words found once, above words that repeat
    cases: int  # numbers above numbers, and words that are repeated below

    @classmethod
    def of(cls, row: Row, below: list[Row]) -> "Evidence":
        others = [other for other in below if other != row]  # joined files repeat their header
        judged = [index for index in range(len(row)) if min(index, len(row) - 1 - index) < JUDGED_COLUMNS]
        votes = Counter(_vote(row[index], [other[index] for other in others]) for index in judged if row[index])
        return cls(votes["name"], votes["unique word"], votes["case"])

    def is_header(self, row: Row, below: list[Row]) -> bool:
        if self.names or not self.cases or _has_years_as_names(row, below):
            return True
        numbers = [cell for cell in row if is_number(cell)]
        if _is_numeric_header(numbers, self.unique_words > 0):
            return True
        return self.cases <= self.unique_words or (not numbers and self.cases * 2 <= filled_count(row))


def _vote(cell: str, below: list[str]) -> str | None:
    if cells.is_gap(cell):
        return "case"
    filled = [other for other in below if not cells.is_number_gap(other)]
    if cell in below or (is_number(cell) and (not filled or any(map(is_number, filled)))):
        return "case"
    if sum(map(is_number, filled[:JUDGED_CELLS])) * 2 > len(filled[:JUDGED_CELLS]):
        return None if cells.is_number_gap(cell) or not re.search(r"[^\W\d]|[%$€£¥°]", cell) else "name"
    return "unique word" if len(set(filled)) * 2 <= len(filled) > 0 else None


def _is_numeric_header(numbers: list[str], beside_a_name: bool) -> bool:
    """Whether numbers name columns, as years do, or wavelengths beside 'class', or the 0, 1, 2 that pandas gives."""
    values = [next(iter(cells.readings(number).values())) for number in numbers]
    steps = {later - earlier for earlier, later in itertools.pairwise(values)}
    if steps == {1} and all(map(str.isdigit, numbers)) and (1900 < values[0] < 2100 or values[:3] == [0, 1, 2]):
        return True
    return beside_a_name and len(values) > 2 and (min(steps) > 0 or max(steps) < 0)


def _has_years_as_names(row: Row, below: list[Row]) -> bool:
    """Whether a row's numbers are all years, in order, above numbers of another size."""
    columns = [index for index, cell in enumerate(row) if is_number(cell)]
    if not all(re.fullmatch(r"(?:18|19|20)\d\d", row[index]) for index in columns):
        return False
    years = [int(row[index]) for index in columns]
    steps = {later - earlier for earlier, later in itertools.pairwise(years)}
    if len(years) > 2 and len(steps) == 1 and 0 not in steps:
        return True
    under = [size for other in below for index in columns for size in cells.readings(other[index]).values()]
    if len(years) > 3 and (min(steps) > 0 or max(steps) < 0):
        return sum(1800 <= size < 2100 for size in under) * 10 < len(under)
    words = [index for index, cell in enumerate(row) if cell and index not in columns]
    is_repeated = any(other[index] == row[index] for other in below for index in words)
    is_unlike = len(under) > 4 and (max(under) < 1000 or min(under) > 4000)
    return is_unlike and not is_repeated and len(years) + len(words) > 1


def is_number(cell: str) -> bool:
    return bool(cells.readings(cell))


def filled_count(row: Row) -> int:
    return len(row) - row.count("")
