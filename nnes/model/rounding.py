"""Round the figures that an expert stores, so that none reveals an individual's exact value.

An individual is a subject, or a case with its copies. `individuals` (cases,) is the individual of each number.
"""

import math

import numpy as np

from nnes.arrays import Array

SHARED_BY = 5  # a value is safe to store if at least this many individuals have it
IMPERSONAL = (-1.0, 0.0, 1.0)  # codes for yes and no, which are safe however few cases have them
SAMPLE = 20_000  # numbers, from which to estimate a column's resolution


def rounded(number: float, width: float) -> float:
    """To the largest power of ten that is within `width`."""
    return round(float(number), -math.floor(math.log10(width))) + 0.0 if width > 0 else float(number)


def significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def centre_and_scale(numbers: Array) -> tuple[float, float]:
    """A rough mean and standard deviation. Exact ones would give away the only figure in a column of zeros."""
    mean = float(numbers.mean())
    scale = significant(numbers.std() if numbers.min() < numbers.max() else abs(mean) or 1, 2) or 1.0
    return rounded(mean, scale / 4), scale


def count_distinct(individuals: Array) -> int:
    return len(np.unique(individuals))


def sorted_and_distinct(numbers: Array, individuals: Array) -> tuple[Array, Array]:
    """All the numbers in order; and the same without any individual's repeats of a number."""
    order = np.lexsort((individuals, numbers))
    numbers, individuals = numbers[order], individuals[order]
    return numbers, numbers[np.append(True, (np.diff(numbers) != 0) | (individuals[1:] != individuals[:-1]))]


def rounded_level(level: float, numbers: Array) -> float:
    """Round a value that many cases share, to a tenth of its distance from the nearest other value.

    So 4 doors stay 4. A salary is still rounded: its many cases may be one person's, with no column to show that.
    """
    return rounded(level, _gap(level, numbers) / 10)


def rounded_range(numbers: Array, individuals: Array) -> tuple[float, float]:
    """Round bounds that hold all the numbers."""
    return 0.0 - _upper_bound(-numbers, individuals), _upper_bound(numbers, individuals)


def rounded_quantiles(numbers: Array, individuals: Array, count: int) -> list[float]:
    """The cuts between `count` equal parts, each rounded to the spread of the numbers around it."""
    numbers, distinct = sorted_and_distinct(numbers, individuals)
    window, cuts = max(SHARED_BY // 2, len(distinct) // (8 * count)), []
    for cut in numbers[np.linspace(0, len(numbers) - 1, count + 1).round().astype(int)[1:-1]]:
        first, end = distinct.searchsorted(cut), distinct.searchsorted(cut, side="right")
        around = distinct[max(0, first - window) : end + window]
        cuts.append(rounded_level(cut, distinct) if end - first >= SHARED_BY else rounded(cut, np.ptp(around)))
    return cuts


def _gap(level: float, numbers: Array) -> float:
    """The distance to the nearest other number, or to zero if there is none."""
    others = numbers[numbers != level]
    return float(abs(others - level).min()) if len(others) else abs(level)


def _upper_bound(numbers: Array, individuals: Array) -> float:
    top = float(numbers.max())
    if top in IMPERSONAL:
        return top + 0.0
    if count_distinct(individuals[numbers == top]) >= SHARED_BY:
        level = rounded_level(top, numbers)
        return level if level == top else _next_multiple(top, _round_step(_gap(top, numbers) / 10))
    values = np.unique(np.append(numbers[:: 1 + len(numbers) // SAMPLE], top))
    if len(values) == 1:
        return _next_multiple(top, _round_step(abs(top) / 2))
    # The step grows with the spread of the highest values, and spans at least two possible values, to hide the maximum.
    tail = top - values[max(0, len(values) - max(SHARED_BY, len(values) // 10))]
    return _next_multiple(top, _round_step(max(tail / 3, 2.01 * np.diff(values).min())))


def _round_step(most: float) -> float:
    """The largest of ... 0.5, 1, 2, 5, 10 ... that is within `most`."""
    power = 10.0 ** math.floor(math.log10(max(most, 1e-300)))
    return power * (5 if 5 * power <= most else 2 if 2 * power <= most else 1)


def _next_multiple(number: float, step: float) -> float:
    multiple = rounded((math.floor(number / step + 1e-9) + 1) * step, step / 10)
    return max(multiple, number)  # a step may be finer than a float can hold
