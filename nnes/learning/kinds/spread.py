"""Find a list that is spread over numbered columns, such as Symptom_1 to Symptom_17."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import polars as pl

from nnes.arrays import spaced
from nnes.cells import Labels, readings
from nnes.model.kinds.lists import ItemList, key, split
from nnes.tables.table import Table, texts_of
from nnes.tables.timestamps import parse_timestamp

NUMBERED = re.compile(r"(?P<stem>.*[^\W\d_])[\W_]*(?P<number>\d{1,3})\)?")
SAMPLE = 2000  # rows
MOSTLY = 0.9
SEPARATORS = (";", "|", "\n")


def spread_lists(table: Table, taken: Collection[str], types: Mapping[str, str]) -> Iterator[ItemList]:
    """The columns in `taken` have other roles. `types` may insist on a list, by the name without a number."""
    by_stem = defaultdict(list)
    for name in table.names if not table.headerless else ():
        if (match := NUMBERED.fullmatch(name)) and name not in taken:
            by_stem[match["stem"]].append(name)
    insisted, names = Labels(name for name, kind in types.items() if kind == "list"), Labels(table.names)
    for stem, columns in by_stem.items():
        asked = insisted.find(stem) is not None
        if len(columns) < 2 or names.find(stem) is not None:
            continue
        if asked or (not any(table.column(name).dtype.is_numeric() for name in columns) and _is_list(table, columns)):
            texts = pl.concat([texts_of(table.column(name)) for name in columns])
            separator = next((each for each in SEPARATORS if not texts.str.contains(each, literal=True).any()), ";")
            yield ItemList(stem, separator=separator, spread=tuple(columns), insisted=asked)


def _is_list(table: Table, columns: list[str]) -> bool:
    """Whether rows fill different numbers of the columns from the left, with words that they share and never repeat.

    Answers to Q1, Q2 and Q3 also share their words, but a row repeats them.
    """
    rows = spaced(table.rows, SAMPLE)
    if not texts_of(table.column(columns[-1]).gather(rows)).fill_null("").str.contains(r"^\D*$").any():
        return False  # a quick way out for a wide table of numbers
    cells = [texts_of(table.column(name).gather(rows)).fill_null("").to_list() for name in columns]
    keys = {cell: "" if cell == "?" else key("".join(split(cell, "\0"))) for cell in set().union(*cells)}
    items = np.array([[keys[cell] for cell in column] for column in cells], object)  # (columns, rows)
    filled, words = items != "", set(keys.values()) - {""}
    counts = filled.sum(axis=0)
    several = [row[row != ""] for row in items.T[counts > 1]]
    first, later = set(items[0]) - {""}, items[1:][filled[1:]]
    return bool(
        several
        and (counts < len(columns)).mean() >= 1 - MOSTLY
        and (filled[1:] <= filled[:-1]).all(axis=0).mean() >= MOSTLY
        and np.mean([len(set(row)) == len(row) for row in several]) >= MOSTLY + 0.05
        and sum(item in first for item in later) >= 0.1 * len(later)
        and sum(bool(readings(word)) or parse_timestamp(word, True) is not None for word in words) < len(words) / 2
    )
