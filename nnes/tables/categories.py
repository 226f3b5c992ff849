"""A column's cells as categories: finding its labels, and finding cells among an expert's labels."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import listing
from nnes.tables import limits
from nnes.tables.table import Indices, Table, distinct, texts_of

Codes = NDArray[np.int32]
MOST_COMPARED = 10_000  # more labels than this are ids or free text, and are not worth comparing one by one
GAP, UNSEEN = -1, -2

_ANSWER_LETTERS = ({"y", "n"}, {"m", "f"}, {"t", "f"})


@dataclass(frozen=True, eq=False)
class Categories:
    name: str
    labels: tuple[str, ...]
    codes: Codes  # (rows,), -1 for a gap
    notes: tuple[str, ...] = ()


def categorise(table: Table, name: str) -> Categories:
    column = texts_of(table.column(name))
    if len(column) > MOST_COMPARED and column.approx_n_unique() > MOST_COMPARED:  # type: ignore[operator]
        return _free_text(name, column)
    different, rows = distinct(column)
    texts = different.to_list()
    groups = _spellings(texts, np.bincount(rows, minlength=len(texts)).tolist())
    labels = sorted(groups, key=_natural)
    code_of = {text: code for code, label in enumerate(labels) for text in groups[label]}
    codes = np.array([code_of.get(text, GAP) for text in texts], dtype=np.int32).take(rows)
    return Categories(name, tuple(labels), codes, _notes(name, {label: groups[label] for label in labels}, texts))


def _free_text(name: str, texts: pl.Series) -> Categories:
    texts = texts.str.strip_chars()
    texts = texts.set(texts.is_in(list(cells.GAPS)), None)
    codes = (texts.rank("dense").cast(pl.Int32) - 1).fill_null(GAP).to_numpy()
    count = int(codes.max()) + 1
    limits.check(f"Column '{name}'", count, limits.MOST_LABELS, "different values", "Leave it out with `ignore=`.")
    examples = np.zeros(count + 1, dtype=np.int64)  # a row for each code, and last for a gap
    examples[codes] = np.arange(len(codes))
    return Categories(name, tuple(texts.gather(examples[:-1]).to_list()), codes)


def _spellings(texts: list[str], counts: list[int]) -> dict[str, list[str]]:
    """Each label, in its commonest spelling, with all the texts that stand for it."""
    gaps = cells.NULLS if cells.are_numbers(text for text in texts if cells.fold(text) not in cells.NULLS) else ()
    filled = {t: n for t, n in zip(texts, counts, strict=True) if not cells.is_gap(t) and cells.fold(t) not in gaps}
    key = cells.tidy if _case_matters(list(filled)) else cells.fold
    groups = defaultdict(list)
    for text in sorted(filled, key=lambda text: (-filled[text], text != cells.tidy(text), text)):
        groups[key(text)].append(text)
    return {_as_written(group[0]): group for group in groups.values()}


def _as_written(text: str) -> str:
    return cells.tidy(text) if "  " not in text.strip() else text.strip()


def _case_matters(texts: list[str]) -> bool:
    """Whether capitals tell values apart, as in genotypes (Aa, aa), grades (A, a) and symbols (mW, MW)."""
    spellings = defaultdict(set)
    for text in texts:
        spellings[cells.fold(text)].add(cells.tidy(text))
    answers = any(spellings.keys() <= letters for letters in _ANSWER_LETTERS)
    return any(
        re.fullmatch(r"(?:([a-z])[/|]?\1)+", folded)
        or (len(folded) == 1 and not answers)
        or (len(folded) < 4 and any(re.match("[a-z].*[A-Z]", text) for text in ways))
        for folded, ways in spellings.items()
        if len(ways) > 1
    )


def _natural(label: str) -> tuple[float, list[tuple[int, str] | str], str]:
    """Numbers by size, then words as a dictionary has them, with item2 before item10."""
    number = cells.readings(label)
    parts = re.split(r"0*(\d+)", label.casefold())
    words = [(len(part), part) if index % 2 else part for index, part in enumerate(parts)]
    return next(iter(number.values()), np.inf), words, label


def _notes(name: str, groups: dict[str, list[str]], texts: list[str]) -> tuple[str, ...]:
    merged = [
        f"{' and '.join(repr(text) for text in sorted(group) if text != label)} as '{label}'"
        for label, group in groups.items()
        if len(group) > 1
    ]
    kept = {text for group in groups.values() for text in group}
    gaps = [text for text in texts if text not in kept]
    return ((f"In '{name}', read {listing(merged)}.",) if merged else ()) + gap_notes(name, gaps)


def gap_notes(name: str, gaps: list[str]) -> tuple[str, ...]:
    words = sorted({gap.strip() for gap in gaps} - {"", "?"})
    return (f"In '{name}', read {listing(words)} as gaps.",) if words else ()


def read_codes(table: Table, name: str, labels: cells.Labels) -> tuple[Codes, dict[int, str]]:
    """Each cell's index among the labels, or -1 for a gap that is no label or a value never seen; and those by row."""
    if factors := table.factors(name):
        return _find(*factors, labels)
    column = table.column(name)
    if not (column.dtype in (pl.String, pl.Categorical, pl.Enum) or column.dtype.is_integer()):
        column = texts_of(column)
    codes, missed = _hash_table(labels, column.dtype).look_up(column)
    if not len(missed):
        return codes, {}
    different, rows = distinct(texts_of(column.gather(missed)))
    codes[missed], unseen = _find(different.to_list(), rows, labels)
    return codes, {int(missed[row]): text for row, text in unseen.items()}


def _code(text: str, labels: cells.Labels) -> int:
    code = labels.find(text)
    return code if code is not None else GAP if cells.is_gap(text) else UNSEEN


def _find(texts: list[str], rows: Indices, labels: cells.Labels) -> tuple[Codes, dict[int, str]]:
    found = [_code(text, labels) for text in texts]
    codes = np.array(found, dtype=np.int32).take(rows)
    if UNSEEN not in found:
        return codes, {}
    unseen = np.flatnonzero(codes == UNSEEN)
    codes[unseen] = GAP
    return codes, {row: texts[index] for row, index in zip(unseen.tolist(), rows[unseen].tolist(), strict=True)}


class _HashTable:
    """Exact spellings, found by their 64-bit hashes: about three times as fast as any of polars' own look-ups."""

    def __init__(self, labels: cells.Labels, dtype: pl.DataType) -> None:
        values = pl.Series([*labels.labels, "", "?", None], dtype=pl.String).cast(dtype, strict=False)
        self._values = values  # a Categorical's hashes hold only while some series of it lives
        codes = np.array([_code(cells.spell(value), labels) for value in values], dtype=np.int32)
        hashes = _hashes(values)[codes != UNSEEN]
        self._mask = min(1 << (64 * len(values) ** 2).bit_length(), 1 << 16) - 1
        # An empty slot holds a hash that cannot land in it. A label that loses its slot is merely found the slow way.
        self._hashes = np.arange(1, self._mask + 2)
        self._codes = np.zeros(self._mask + 1, dtype=np.int32)
        self._hashes[hashes & self._mask], self._codes[hashes & self._mask] = hashes, codes[codes != UNSEEN]

    def look_up(self, column: pl.Series) -> tuple[Codes, Indices]:
        """The codes, and the rows for which they are not yet right."""
        hashes = _hashes(column)
        slots = hashes & self._mask
        return self._codes.take(slots, mode="wrap"), np.flatnonzero(self._hashes.take(slots, mode="wrap") != hashes)


def _hashes(column: pl.Series) -> NDArray[np.int64]:
    return column.hash().to_numpy().view(np.int64)


_hash_table = functools.lru_cache(maxsize=256)(_HashTable)
