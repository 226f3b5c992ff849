"""Other spellings of one label: merging those that a recipe lists, and pointing out the likely slips."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels, fold
from nnes.errors import listing
from nnes.learning.cases import Typed, Verbatim
from nnes.model.columns import Column
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.recipes.writing import flow
from nnes.tables.table import Table, texts_of

SHORTEST_WORD = 5  # a shorter word is often one letter away from another real word
SHORTEST_WITH_WRONG_LETTER = 7
RARER = 4  # a typing slip is at least this many times rarer than its label
MOST_NOTES = 3  # columns, besides the targets
SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_.'\u2019-]+(?=[^\W\d_])|(?<=[^\W\d_]{3})\.$")

AnyColumn = TypeVar("AnyColumn", bound=Column)


def with_spellings_merged(table: Table, recipe: Recipe) -> Table:
    """The table with each of the recipe's other spellings replaced by its value."""
    names, merged = Labels(table.names), []
    for name, also in recipe.also.items():
        if (index := names.find(name)) is not None:
            texts = texts_of(table.column(table.names[index]))
            merged.append(texts.replace(_replacements(texts, also)).alias(table.names[index]))
    return replace(table, frame=table.frame.with_columns(merged)) if merged else table


def _replacements(texts: pl.Series, also: Mapping[str, str]) -> dict[str, str]:
    values = {label: label for label in also.values()} | dict(also)
    spellings = Labels(values)
    found = {text: spellings.find(text) for text in texts.drop_nulls().unique().to_list()}
    return {text: values[spellings.labels[index]] for text, index in found.items() if index is not None}


def knowing_spellings(column: AnyColumn, recipe: Recipe) -> AnyColumn:
    """The column with the recipe's other spellings for those of the values that it has."""
    if not (column.also or column.name in recipe.also):
        return column
    labels, also = Labels(column.labels), recipe.also.get(column.name, {})
    codes = {spelling: labels.find(label) for spelling, label in also.items()}
    return replace(column, also=tuple((text, column.labels[code]) for text, code in codes.items() if code is not None))


def slip_notes(columns: Iterable[Typed]) -> list[str]:
    """A note for each target that has likely slips, and for the first few attributes that do."""
    on_targets, on_attributes = list[str](), list[str]()
    for column, row in columns:
        if slips := slips_in(column, row):
            (on_targets if isinstance(column, Target) else on_attributes).append(_note(column.name, slips))
    return [*on_targets, *on_attributes[:MOST_NOTES]]


def slips_in(column: Column, row: Array) -> dict[str, str]:
    """The likely slips among a column's labels. `row` has each case's code."""
    if not column.labels or isinstance(column, Verbatim):
        return {}
    counts = np.bincount(row[~np.isnan(row)].astype(int), minlength=len(column.labels))
    return likely_slips(dict(zip(column.labels, counts.tolist(), strict=True)))


def _note(name: str, slips: Mapping[str, str]) -> str:
    values = {meant: {"also": [slip for slip in slips if slips[slip] == meant]} for meant in list(slips.values())[:8]}
    pairs = listing((f"'{slip}' for '{meant}'" for slip, meant in slips.items()), most=8)
    return (
        f"Likely slips in '{name}': {pairs}. They were learned as different values. To merge them, teach a recipe "
        f"that says: columns: {flow({name: {'values': values}})}"
    )


def likely_slips(counts: Mapping[str, int]) -> dict[str, str]:
    """Each label that seems to be a slip, with the commoner label that was meant. `counts` has each one's cases."""
    slips: dict[str, str] = {}
    by_count = sorted((label for label in counts if counts[label]), key=lambda label: -counts[label])
    rank = {label: place for place, label in enumerate(by_count)}
    for meant, slip in sorted(_near_pairs(by_count), key=lambda pair: (rank[pair[0]], rank[pair[1]])):
        is_rare = counts[slip] * RARER <= counts[meant]
        if meant not in slips and (_differs_in_form(slip, meant) or (is_rare and _is_mistyped(slip, meant))):
            slips.setdefault(slip, meant)
    return slips


def _near_pairs(labels: Sequence[str]) -> set[tuple[str, str]]:
    """The pairs that are equal once each may lose a letter, each in the order of `labels`."""
    by_key = defaultdict(list)
    for label in labels:
        for key in set(_with_a_letter_dropped(_joined(label))):
            by_key[key].append(label)
    return {pair for alike in by_key.values() for pair in combinations(alike, 2)}


def _with_a_letter_dropped(text: str) -> Iterator[str]:
    yield text
    if len(text) >= SHORTEST_WORD:
        yield from (text[:place] + text[place + 1 :] for place, letter in enumerate(text) if letter.isalpha())


def _joined(label: str) -> str:
    return SEPARATOR.sub("", fold(label))


def _differs_in_form(one: str, other: str) -> bool:
    """By the spaces and hyphens between words, or by a plural's s."""
    short, long = sorted(map(_joined, (one, other)), key=len)
    is_plural = long == f"{short}s" and all(re.search(r"[a-z]{3}$", each) for each in (one, other))
    return len(short) >= SHORTEST_WORD and (short == long or is_plural)


def _is_mistyped(slip: str, meant: str) -> bool:
    """By one slip of the finger inside one word. Real words differ more often at their ends, as Iran and Iraq do."""
    typed, right = fold(slip).split(), fold(meant).split()
    differing = [pair for pair in zip(typed, right, strict=False) if pair[0] != pair[1]]
    if len(typed) != len(right) or len(differing) != 1 or not all(word.isalpha() for word in differing[0]):
        return False
    typo, word = differing[0]
    if typo[0] != word[0] or slip.isupper() != meant.isupper():
        return False
    if len(typo) != len(word):
        return len(word) >= SHORTEST_WORD and not typo.startswith(word)
    wrong = [place for place in range(len(word)) if typo[place] != word[place]]
    if len(wrong) == 1:
        return len(word) >= SHORTEST_WITH_WRONG_LETTER and wrong[0] < len(word) - 1
    return len(word) >= 4 and len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typo) == sorted(word)
