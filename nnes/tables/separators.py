"""Detecting the column separator of a text file.

The csv module's Sniffer fails under a title or above a footnote, and clevercsv cannot detect aligned columns.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from nnes import cells

if TYPE_CHECKING:
    from _csv import Reader

SPACES = " "
WIDE_SPACES = "  "  # two or more, for aligned columns whose cells hold single spaces
# On a tie the rarer character wins: it is less likely to be inside the cells, as a decimal comma is.
SEPARATORS = ("\t", ";", "|", ",")


def records(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    """A csv reader over lines that keep their ends."""
    if separator in (SPACES, WIDE_SPACES):
        lines, separator = _without_alignment(lines, separator), "\t" if separator == WIDE_SPACES else " "
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _without_alignment(lines: Iterable[str], separator: str) -> Iterator[str]:
    for line in lines:
        line = line.strip() + "\n"
        yield line.replace("\t", " ") if separator == SPACES else re.sub(r"[ \t]{2,}", "\t", line)


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most rows one width. For a single column, one that does not occur in it."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines  # comments are free text
    best, agreement = _most_regular(lines, SEPARATORS)
    if agreement and not _is_inside_numbers(lines, best):
        return best
    spaces, spaced = _most_regular(lines, (WIDE_SPACES, SPACES))
    if spaced > (0.5 if _holds_numbers(lines, spaces) else 0.9):
        return spaces
    return ";" if 0 < agreement < 1 and "," not in lines[0] else ","


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(records(lines, separator))
    except csv.Error:
        return []


def _most_regular(lines: list[str], separators: Iterable[str]) -> tuple[str, float]:
    return max(((separator, _agreement(lines, separator)) for separator in separators), key=lambda pair: pair[1])


def _agreement(lines: list[str], separator: str) -> float:
    """The share of rows that have the commonest width above one."""
    rows = _rows(lines, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0


def _holds_numbers(lines: list[str], separator: str) -> bool:
    return any(cells.readings(cell) for row in _rows(lines[-3:], separator) for cell in row)


def _is_inside_numbers(lines: list[str], mark: str) -> bool:
    """Whether the commas are all decimal marks, or the tabs only help spaces to line up runs of numbers."""
    if mark == ",":
        return all(cells.readings(word) for line in lines for word in line.split() if "," in word)
    runs = [cell.split() for row in _rows(lines[-3:], mark) for cell in row if not cells.readings(cell)]
    return mark == "\t" and any(len(run) > 2 and all(map(cells.readings, run)) for run in runs)
