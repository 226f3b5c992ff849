"""Whether a column holds numbers or categories."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError, UsageError
from nnes.tables.categories import Categories, categorise, gap_notes, read_codes
from nnes.tables.dates import looks_like_dates, sort_keys
from nnes.tables.numbers import Parsed, parse_column, read_numbers
from nnes.tables.table import Table, texts_of

__all__ = ["Categories", "Numbers", "looks_like_dates", "read_codes", "read_numbers", "sort_keys", "type_column"]

SAMPLE = 1_000
MOST_LEVELS = 12  # more different numbers than this are measurements, not grades
_WITH_UNIT = re.compile(r"([-+]?[\d.,]*\d) ?((?:[^\W\d]|°)[\w°/]{0,7})")


@dataclass(frozen=True, eq=False)
class Numbers:
    name: str
    values: NDArray[np.float64]  # (rows,), NaN for a gap
    decimal: str = "."
    notes: tuple[str, ...] = ()


def type_column(table: Table, name: str, kind: str | None = None) -> Numbers | Categories:
    """`kind`, 'number' or 'category', overrides the guess."""
    if kind not in (None, "number", "category"):
        raise UsageError(f"The type of '{name}' cannot be '{kind}'. It must be number or category.")
    if kind == "category":
        return categorise(table, name)
    if kind == "number":
        return _numbers(table, name, parse_column(table, name))
    column = table.column(name)
    if not column.dtype.is_numeric() and (column.dtype != pl.String or _is_mostly_words(column)):
        return _categories(table, name)
    parsed = parse_column(table, name)
    if not _is_numbers(parsed):
        return _categories(table, name)
    if padded := _zero_padded(column, parsed):
        note = f"Read '{name}' as categories, as '{padded}' looks like a code. If not, give {_flag(name, 'number')}."
        codes = categorise(table, name)
        return replace(codes, notes=(*codes.notes, note))
    return _numbers(table, name, parsed)


def _is_mostly_words(column: pl.Series) -> bool:
    """Whether a sample is so far from numbers that the whole column need not be parsed."""
    sample = column.sample(min(len(column), SAMPLE), seed=0).drop_nulls().unique()
    odd = sample.filter(sample.cast(pl.Float64, strict=False).is_null())
    said = [text for text in odd if text.strip().casefold() not in cells.NUMBER_GAPS]
    words = sum(not _is_numeral(text) for text in said)
    numbers = len(sample) - len(odd) + len(said) - words
    return words > (max(MOST_LEVELS, numbers // 3) if numbers else 0)


def _is_numbers(parsed: Parsed) -> bool:
    """Whether any cells that are not numbers are typos or placeholders among numbers, rather than labels."""
    if not parsed.unread:
        return not np.isnan(parsed.values).all()
    strays = Counter(parsed.unread.values())
    numbers = parsed.values[~np.isnan(parsed.values)]
    levels = np.unique(numbers)
    if all(cells.readings(text) or cells.is_infinite(text) for text in strays):
        return True
    if len(levels) > MOST_LEVELS and all(map(_is_numeral, strays)):
        return True
    if len(strays) > max(3, len(levels) // 10) or len(strays) >= len(levels):
        return False
    if len(levels) > MOST_LEVELS:
        return True
    rare = len(parsed.unread) * 3 <= len(numbers) and max(strays.values()) <= 2
    garbled = not any(re.search(r"[^\d., ]", text) for text in strays)
    return rare and (garbled or len(numbers) >= 50 or len(levels) > 5 or bool((levels % 1).any()))


def _is_numeral(text: str) -> bool:
    """Whether a cell is a number, or would be but for a minus sign after it."""
    return bool(cells.readings(text.strip().removesuffix("-")))


def _zero_padded(column: pl.Series, parsed: Parsed) -> str | None:
    """A whole number with a leading zero, as postcodes and part numbers have."""
    if column.dtype != pl.String or (parsed.values[:SAMPLE] % 1 > 0).any():
        return None
    suspects = column.filter((column < "1") & (column != "0"))
    padded = suspects.filter(suspects.str.contains(r"^\s*0\d+\s*$"))
    return str(padded.min()).strip() if len(padded) and not (parsed.values % 1 > 0).any() else None


def _categories(table: Table, name: str) -> Categories:
    """Categories, unless they are measurements with their unit typed beside them."""
    categories = categorise(table, name)
    sample = categories.labels[:: len(categories.labels) // SAMPLE + 1]
    measures = [measure for measure in map(_WITH_UNIT.fullmatch, sample) if measure]
    fractions = any(re.search("[.,]", measure[1]) for measure in measures)
    many = len(measures) > (4 if fractions else MOST_LEVELS) and len(measures) * 2 > len(sample)
    if many and len({measure[2] for measure in measures}) <= 2 and table.column(name).dtype == pl.String:
        row = int(np.argmax(categories.codes == categories.labels.index(measures[0][0])))
        raise _refusal(table, name, row, "is a number with a unit", "Move the unit to the header")
    return categories


def _numbers(table: Table, name: str, parsed: Parsed) -> Numbers:
    for row in sorted(parsed.unread)[:1]:
        raise _unreadable(table, name, row, parsed)
    gaps = [text for text in parsed.leftovers if text.strip().casefold() in cells.NUMBER_GAPS]
    notes = gap_notes(name, gaps) + _percent_notes(table, name, parsed) + _mark_notes(table, name, parsed)
    return Numbers(name, parsed.values, parsed.decimal or ".", notes)


def _percent_notes(table: Table, name: str, parsed: Parsed) -> tuple[str, ...]:
    percents = sorted(text for text in parsed.leftovers if re.search("[%％]", text))
    if not percents:
        return ()
    bare = ~texts_of(table.column(name)).str.contains("[%％]").fill_null(True).to_numpy() & (abs(parsed.values) > 1)
    for row in np.flatnonzero(bare)[:1].tolist():
        raise _refusal(table, name, row, "has no % sign, where others have", "Write them all one way")
    example = cells.spell(cells.parse_number(percents[-1], parsed.decimal))
    return (f"In '{name}', read percentages as fractions: {percents[-1].strip()} is {example}.",)


def _mark_notes(table: Table, name: str, parsed: Parsed) -> tuple[str, ...]:
    """A note where a mark was read as a thousands separator on the evidence of other cells."""
    group = "." if parsed.decimal == "," else ","
    doubtful = sorted(text for text in parsed.leftovers if group in text and len(cells.readings(text)) > 1)
    if table.decimal or not doubtful or (group == "," and parsed.decimal != "."):
        return ()
    value = cells.spell(cells.parse_number(doubtful[0], parsed.decimal))
    return (f"In '{name}', read {doubtful[0].strip()} as {value}, going by other cells. If not, give `decimal=`.",)


def _unreadable(table: Table, name: str, row: int, parsed: Parsed) -> TableError:
    text = parsed.unread[row]
    fix = "Give `decimal='comma'` or `decimal='point'`" if cells.readings(text) else "Correct or blank it"
    return _refusal(table, name, row, cells.why_no_number(text), fix)


def _refusal(table: Table, name: str, row: int, fault: str, fix: str) -> TableError:
    text = cells.excerpt(cells.spell(table.column(name)[row]))
    return TableError(
        f"In column '{name}', {table.place(row)} of {table.origin}, '{text}' {fault}. "
        f"{fix}, or give {_flag(name, 'category')} if the column holds labels."
    )


def _flag(name: str, kind: str) -> str:
    return f"`types={ {name: kind}!r}`"
