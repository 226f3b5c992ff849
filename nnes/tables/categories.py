"""A column's cells as categories: finding its labels, and finding cells among an expert's labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import listing
from nnes.tables import limits
from nnes.tables.table import Table, cast, distinct, texts_of

Codes = NDArray[np.int32]
MOST_COMPARED = 10_000  # more labels than this are ids or free text, and are not worth comparing one by one
GAP, UNSEEN = -1, -2

_INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"})  # single letters that mean the same in either case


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
    declared = table.column(name).dtype == pl.Enum
    groups = _spellings(texts, np.bincount(rows, minlength=len(texts)).tolist(), declared)
    labels = sorted(groups, key=_natural_order)
    code_of = {text: code for code, label in enumerate(labels) for text in groups[label]}
    codes = np.array([code_of.get(text, GAP) for text in texts], dtype=np.int32).take(rows)
    return Categories(name, tuple(labels), codes, _notes(name, {label: groups[label] for label in labels}, texts))


def _free_text(name: str, texts: pl.Series) -> Categories:
    texts = texts.str.strip_chars()
    texts = texts.set(texts.is_in(list(cells.GAPS)) | texts.str.contains(f"^(?:{cells.SHEET_ERROR.pattern})$"), None)
    codes = (texts.rank("dense").cast(pl.Int32) - 1).fill_null(GAP).to_numpy()
    count = int(codes.max()) + 1
    limits.check(f"Column '{name}'", count, limits.MOST_LABELS, "different values", "Leave it out with `ignore=`.")
    examples = np.zeros(count + 1, dtype=np.int64)  # a row for each code, and last for a gap
    examples[codes] = np.arange(len(codes))
    return Categories(name, tuple(texts.gather(examples[:-1]).to_list()), codes)


def _spellings(texts: list[str], counts: list[int], declared: bool) -> dict[str, list[str]]:
    """Each label, in its commonest spelling, with all the texts that stand for it. Declared values stay apart."""
    gaps = cells.NULLS if cells.are_numbers(text for text in texts if cells.fold(text) not in cells.NULLS) else ()
    filled = {t: n for t, n in zip(texts, counts, strict=True) if not cells.is_gap(t) and cells.fold(t) not in gaps}
    key: Callable[[str], Hashable] = cells.fold
    if declared or _case_matters(list(filled)):
        key = cells.tidy
    elif cells.are_truths(filled):
        key = cells.as_truth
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
    initials = any(spellings.keys() <= letters for letters in _INITIALS)
    return any(
        re.fullmatch(r"(?:([a-z])[/|]?\1)+", folded)
        or (len(folded) == 1 and not initials)
        or (len(folded) < 4 and any(re.match("[a-z].*[A-Z]", text) for text in ways))
        for folded, ways in spellings.items()
        if len(ways) > 1
    )


def _natural_order(label: str) -> tuple[float, list[tuple[int, str] | str], str]:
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
    """Each cell's index among the labels, or -1 if it has none; and the values never seen before, by row."""
    texts = texts_of(table.column(name))
    exact = cast(texts, pl.Enum(labels.labels)).to_physical().cast(pl.Int32)
    codes = exact.fill_null(GAP).to_numpy(writable=True)
    if not exact.has_nulls():
        return codes, {}
    rows = np.flatnonzero(codes == GAP)
    spellings, indices = distinct(texts.gather(rows))
    found = np.array([_code(text, labels) for text in spellings], dtype=np.int32)[indices]
    codes[rows] = np.maximum(found, GAP)
    unseen = rows[found == UNSEEN]
    return codes, dict(zip(unseen.tolist(), texts.gather(unseen).to_list(), strict=True))


def _code(text: str, labels: cells.Labels) -> int:
    code = labels.find(text)
    return code if code is not None else GAP if cells.is_gap(text) else UNSEEN
