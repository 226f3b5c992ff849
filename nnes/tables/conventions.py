"""Finding a column's notation from its cells and its name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.tables import units
from nnes.tables.notation import CLOCK, NOT_DETECTED, RATIO, Notation, Written, currency_of, split

Values = NDArray[np.float64]
SAMPLE = 2_000  # cells, evenly spread
ROUNDING_ERROR = 1e-11  # relative; what some thousands of floating-point operations may leave
PERCENT_NAME = re.compile(r"(?i)[%％٪]|per ?cent|pro[zc]ent|pourcent|porcent|(?<![a-z])(pct|perc)(?![a-z])")
RATIO_NAME = re.compile(r"(?i)(?<![a-z])(ratio|mix|dilution|tit(re|er)|odds|scale)")
DURATION_NAME = re.compile(
    r"(?i)dur[aé]|dauer|elapsed|length|pace|wait|delay|(run|lap|cycle|down|up|finish).?time|^lap"
)


def notation_of(name: str, odd: pl.Series, plain: Values, dtype: pl.DataType) -> Notation:
    """`odd` has the cells that are not plain numbers, and `plain` the values of the others, with NaN elsewhere."""
    texts = [cells.in_ascii(text) for text in odd.gather_every(len(odd) // SAMPLE + 1) if not cells.is_number_gap(text)]
    bare = plain[np.isfinite(plain)]
    colons = [text for text in texts if CLOCK.fullmatch(text) or RATIO.fullmatch(text)]
    if len(colons) > max(len(texts) / 2, len(bare)):
        return _with_colons(name, colons, dtype == pl.Duration)
    written = [each for each in map(split, texts) if each]
    limits = any(each.limit for each in written) or any(
        NOT_DETECTED.fullmatch(text) and len(text.replace(".", "")) > 2 for text in texts
    )
    mixed_percents = PERCENT_NAME.search(name) and (abs(bare) > 1).any()
    return Notation(unit=_unit(name, written, bare), limits=limits, percent="points" if mixed_percents else "fraction")


def is_dressed(notation: Notation) -> bool:
    """Whether the cells had more to them than numbers with their percent or currency signs."""
    return (
        notation.style != "number"
        or notation.limits
        or bool(notation.unit and not cells.CURRENCY.fullmatch(notation.unit))
    )


def _with_colons(name: str, texts: Sequence[str], native: bool) -> Notation:
    """Ratios, durations, or else dates and times of day, which are no numbers."""
    if all(re.fullmatch(r"(1[89]|20)\d\d:\d\d?", text) for text in texts):  # a year, and its quarter or month
        return Notation()
    clocks = [clock for clock in map(CLOCK.fullmatch, texts) if clock]
    named = native or bool(DURATION_NAME.search(name))
    if all(map(RATIO.fullmatch, texts)) and not named and (RATIO_NAME.search(name) or len(clocks) < 0.9 * len(texts)):
        return Notation(style="ratio")
    unit = units.unit_in_header(name) if units.convert(1, units.unit_in_header(name), "s") else ""
    if not clocks or not (named or unit or _are_durations(clocks)):
        return Notation()
    hours = [clock for clock in clocks if ":" in clock["rest"]]
    in_minutes = len(hours) < len(clocks) or not any(int(clock["first"]) or clock["days"] for clock in hours)
    return Notation(style="duration", unit=unit or ("" if not hours else "min" if in_minutes else "h"))


def _are_durations(clocks: Sequence[re.Match[str]]) -> bool:
    """Times of day stop at 24:00, and either reach noon or run in the order of a log."""
    firsts = [int(clock["first"]) for clock in clocks]
    if max(firsts) > 24 or any(clock["days"] or clock["sign"] for clock in clocks):
        return True
    times = [(first, clock["rest"]) for first, clock in zip(firsts, clocks, strict=True)]
    return max(firsts) < 12 and times != sorted(times)


def _unit(name: str, written: Sequence[Written], bare: Values) -> str:
    """The header's unit if the cells fit it, else their commonest. None where bare numbers may be in another."""
    found = Counter(each.unit for each in written if each.unit)
    if not found:
        currencies = Counter(filter(None, (currency_of(each.number) for each in written)))
        return max(sorted(currencies), key=currencies.__getitem__, default="")
    commonest, header = max(sorted(found), key=found.__getitem__), units.unit_in_header(name)
    if units.convert(1, commonest, header) is not None:
        return header
    return commonest if _bare_numbers_fit(commonest, written, bare[bare != 0]) else ""


def _bare_numbers_fit(unit: str, written: Sequence[Written], bare: Values) -> bool:
    """Whether numbers with no unit are the size of those with one. 70 among 150 lb and 160 lb is not."""
    if not len(bare):
        return True
    if unit in units.MULTIPLIERS or (len(unit) == 1 and unit.isascii() and not units.known(unit)):
        return False
    sizes = [size for each in written if each.unit == unit for size in cells.readings(each.number).values()]
    slack = (max(sizes) - min(sizes)) / 10
    return bool(min(sizes) - slack <= np.median(bare) <= max(sizes) + slack)


def with_scale(notation: Notation, name: str, values: Values, odd: Sequence[str]) -> Notation:
    """With what the name and the sizes of the numbers show of facts that may be typed in another way."""
    sizes = abs(values[:: len(values) // SAMPLE + 1])
    sizes = sizes[~np.isnan(sizes)]
    if not len(sizes) or notation.style != "number" or notation.percent == "points":
        return notation
    if any("%" in cells.in_ascii(text) for text in odd[:SAMPLE]):
        return replace(notation, divisor=100)
    notation = replace(notation, unit=notation.unit or units.unit_in_header(name))
    largest = sizes.max()
    if largest == 1 and np.isin(values[~np.isnan(values)], (0, 1)).all():
        return replace(notation, style="truth")
    if PERCENT_NAME.search(name):
        return replace(notation, percent="points" if largest > 1 else "small points")
    # As fractions, most of these numbers would be over 200%.
    return replace(notation, percent="points") if largest <= 100 and np.mean(sizes > 2) > 0.5 else notation


def without_rounding_error(values: Values) -> Values:
    """Numbers that differ only by floating-point error, such as 0.3 and 0.30000000000000004, become one."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    size = max(abs(low), abs(high))
    if not low < high or (size > ROUNDING_ERROR and high - low > 1e-6 * size):
        return values
    levels = np.unique(values[~np.isnan(values)])
    if size <= ROUNDING_ERROR:
        # What a subtraction leaves of zero is a small multiple of a power of two. A real measurement is not.
        units_in_last_place = levels[levels != 0] * 2.0**60
        is_error = (abs(units_in_last_place - units_in_last_place.round()) < 1e-6) & (abs(units_in_last_place) > 0.5)
        return np.where(np.isnan(values), np.nan, 0.0) if is_error.all() else values
    if size >= 1e9 and not (levels % 1).any():  # serial numbers and timestamps are exact
        return values
    once_single = len(levels) == 2 and float(np.float32(low)) in levels and np.float32(low) == np.float32(high)
    if high - low > ROUNDING_ERROR * size and not (once_single and size < 1e4):
        return values
    return np.where(np.isnan(values), np.nan, min(levels.tolist(), key=lambda level: len(repr(level))))
