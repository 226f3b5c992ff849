"""Whether a column holds numbers or categories."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError, UsageError
from nnes.tables import units
from nnes.tables.categories import Categories, categorise, gap_notes
from nnes.tables.conventions import is_dressed, with_scale, without_rounding_error
from nnes.tables.notation import CLOCK, RATIO, Notation, split
from nnes.tables.numbers import Parsed, parse_column
from nnes.tables.table import Table, texts_of

SAMPLE = 1_000
MOST_LEVELS = 12  # more different numbers than this are measurements, not grades
FEW_STEPS = 5  # up to this many different doses, bands or ratios are labels


@dataclass(frozen=True, eq=False)
class Numbers:
    name: str
    values: NDArray[np.float64]  # (rows,), NaN for a gap
    notation: Notation = field(default_factory=Notation)
    notes: tuple[str, ...] = ()


def type_column(table: Table, name: str, kind: str | None = None) -> Numbers | Categories:
    """`kind`, 'number' or 'category', overrides the guess."""
    if kind not in (None, "number", "category"):
        raise UsageError(f"The type of '{name}' cannot be '{kind}'. It must be number or category.")
    if kind == "category":
        return categorise(table, name)
    column = table.column(name)
    if kind == "number" or column.dtype == pl.Duration:
        return _numbers(table, name, parse_column(table, name))
    if not column.dtype.is_numeric() and (column.dtype != pl.String or _is_mostly_words(column)):
        return categorise(table, name)
    parsed = parse_column(table, name)
    if _are_few_steps(parsed) or not _is_numbers(parsed):
        _check_units(table, name, parsed)
        return categorise(table, name)
    if padded := _zero_padded(column, parsed):
        note = f"Read '{name}' as categories, as '{padded}' looks like a code. If not, give {_flag(name, 'number')}."
        codes = categorise(table, name)
        return replace(codes, notes=(*codes.notes, note))
    return _numbers(table, name, parsed)


def _is_mostly_words(column: pl.Series) -> bool:
    """Whether a sample is so far from numbers that the whole column need not be parsed."""
    sample = column.sample(min(len(column), SAMPLE), seed=0).drop_nulls().unique()
    odd = sample.filter(sample.cast(pl.Float64, strict=False).is_null())
    said = [text for text in odd if not cells.is_number_gap(text)]
    words = sum(not (_is_numeral(text) or split(text) or _has_colon(text)) for text in said)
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
    if not (levels % 1).any() and all(map(_is_word, strays)):  # such as a rotary engine among counts of cylinders
        return False
    rare = len(parsed.unread) * 3 <= len(numbers) and max(strays.values()) <= 2
    garbled = not any(re.search(r"[^\d., ]", text) for text in strays)
    return rare and (garbled or len(numbers) >= 50 or len(levels) > 5 or bool((levels % 1).any()))


def _is_word(text: str) -> bool:
    """Whether a cell is more than a slip of the finger, such as l for 1."""
    return cells.as_truth(text) is not None or (
        not re.search(r"\d", text) and sum(map(str.isalpha, text)) > text.isascii()
    )


def _has_colon(text: str) -> bool:
    return any(pattern.fullmatch(cells.in_ascii(text)) for pattern in (CLOCK, RATIO))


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


def _are_few_steps(parsed: Parsed) -> bool:
    """Whether cells with units, limits or colons are a few labels, as 10mg, 20mg and 40mg are."""
    if not is_dressed(parsed.notation):
        return False
    levels = np.unique(parsed.values[~np.isnan(parsed.values)])
    return len(levels) <= FEW_STEPS - bool(parsed.notation.style == "number" and (levels % 1).any())


def _check_units(table: Table, name: str, parsed: Parsed) -> None:
    """Refuse measurements whose units cannot be brought to one. As categories, they would be lost."""
    row_of = {text: row for row, text in reversed(parsed.unread.items())}
    measures = {text: written for text in list(row_of)[-SAMPLE:] if (written := split(text)) and written.unit}
    found = {written.unit for written in measures.values()}
    fractions = any(re.search("[.,]", written.number) for written in measures.values())
    levels = len(measures) + len(np.unique(parsed.values[~np.isnan(parsed.values)]))
    many = levels > (FEW_STEPS if fractions else MOST_LEVELS) and len(measures) * 2 > min(len(row_of), SAMPLE)
    real = [bool(units.known(unit)) or unit in units.MULTIPLIERS for unit in found]
    if many and (all(real) or (len(found) <= 2 and (fractions or any(real)))):
        row = min(row_of[text] for text in measures)
        raise _refusal(table, name, row, "is not in the unit of the other cells", "Write them all in one unit")


def _numbers(table: Table, name: str, parsed: Parsed) -> Numbers:
    for row in sorted(parsed.unread)[:1]:
        raise _unreadable(table, name, row, parsed)
    notation = with_scale(
        replace(parsed.notation, decimal=parsed.decimal or "."), name, parsed.values, parsed.leftovers
    )
    notes = gap_notes(name, list(filter(cells.is_number_gap, parsed.leftovers))) + _notation_notes(
        name, parsed.notation
    )
    notes += _percent_notes(table, name, parsed) + _mark_notes(table, name, parsed)
    if example := _point_in_doubt(table, name, parsed):
        notation = replace(notation, divisor=1000)
        notes += (f"In '{name}', {example} is ambiguous. If the point separates thousands, give `decimal='comma'`.",)
    return Numbers(name, without_rounding_error(parsed.values), notation, notes)


def _notation_notes(name: str, notation: Notation) -> tuple[str, ...]:
    unit = f" in {notation.unit}" if notation.unit else ""
    ways = {
        "a:b as a divided by b": notation.style == "ratio",
        f"the cells as durations{unit}": notation.style == "duration" and notation.unit,
        "1:30 as a duration of 1.5": notation.style == "duration" and not notation.unit,
        f"the numbers{unit}": notation.style == "number" and is_dressed(replace(notation, limits=False)),
        "<x as half of x, and >x as x": notation.limits,
    }
    return tuple(f"In '{name}', read {way}." for way, applies in ways.items() if applies)


def _point_in_doubt(table: Table, name: str, parsed: Parsed) -> str | None:
    """A cell such as 1.860, if all are like it and nothing in the table shows what its point means."""
    column = table.column(name)
    if table.plain_points or table.decimal or parsed.decimal or column.dtype != pl.String or table.marks.decimals:
        return None
    texts = column.filter(~np.isnan(parsed.values))
    return str(texts[0]).strip() if len(texts) and texts.str.contains(r"^\D*[1-9]\d{0,2}\.\d{3}\D*$").all() else None


def _percent_notes(table: Table, name: str, parsed: Parsed) -> tuple[str, ...]:
    percents = sorted(text for text in parsed.leftovers if "%" in cells.in_ascii(text))
    if not percents or parsed.notation.percent == "points":
        return ()
    bare = ~texts_of(table.column(name)).str.contains("[%％٪]").fill_null(True).to_numpy() & (abs(parsed.values) > 1)
    for row in np.flatnonzero(bare)[:1].tolist():
        raise _refusal(table, name, row, "has no % sign, where others have", "Write them all one way")
    example = cells.spell(parsed.notation.read(percents[-1], parsed.decimal))
    return (f"In '{name}', read percentages as fractions: {percents[-1].strip()} is {example}.",)


def _mark_notes(table: Table, name: str, parsed: Parsed) -> tuple[str, ...]:
    """A note where a mark was read as a thousands separator on the evidence of other cells."""
    group = "." if parsed.decimal == "," else ","
    numbers = (written.number for text in parsed.leftovers[:SAMPLE] if group in text and (written := split(text)))
    doubtful = sorted(number for number in numbers if len(cells.readings(number)) > 1)
    if table.decimal or not doubtful or (group == "," and parsed.decimal != "."):
        return ()
    value = cells.spell(cells.parse_number(doubtful[0], parsed.decimal))
    return (f"In '{name}', read {doubtful[0].strip()} as {value}, going by other cells. If not, give `decimal=`.",)


def _unreadable(table: Table, name: str, row: int, parsed: Parsed) -> TableError:
    text = parsed.unread[row]
    try:
        parsed.notation.read(text, parsed.decimal)
    except ValueError as error:
        fault = str(error)
    fix = "Give `decimal='comma'` or `decimal='point'`" if fault.startswith("could be") else "Correct or blank it"
    return _refusal(table, name, row, fault, fix)


def _refusal(table: Table, name: str, row: int, fault: str, fix: str) -> TableError:
    text = cells.excerpt(cells.spell(table.column(name)[row]))
    return TableError(
        f"In column '{name}', {table.place(row)} of {table.origin}, '{text}' {fault}. "
        f"{fix}, or give {_flag(name, 'category')} if the column holds labels."
    )


def _flag(name: str, kind: str) -> str:
    return f"`types={ {name: kind}!r}`"
