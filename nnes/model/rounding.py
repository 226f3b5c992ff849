"""Round the figures that an expert keeps, so that none of them is an individual's own.

An individual is a subject, or a case with its copies. `individuals` (cases,) says whose each number is.
"""

import math

import numpy as np

from nnes.arrays import Array

SHARED_BY = 5  # individuals; a value that fewer have is somebody's figure
IMPERSONAL = (-1.0, 0.0, 1.0)  # these say yes or no, however few cases have them
SAMPLE = 20_000  # numbers enough to see how finely a column is written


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


def how_many(individuals: Array) -> int:
    return len(np.unique(individuals))


def rounded_level(level: float, numbers: Array) -> float:
    """A value that many share, to no more digits than set it well apart from the other numbers.

    So 4 doors stay 4, but a salary is rounded where its owner has many cases and no column says so.
    """
    return rounded(level, _gap(level, numbers) / 10)


def rounded_range(numbers: Array, individuals: Array) -> tuple[float, float]:
    """Round bounds that hold all the numbers."""
    return 0.0 - _upper_bound(-numbers, individuals), _upper_bound(numbers, individuals)


def rounded_quantiles(numbers: Array, individuals: Array, count: int) -> list[float]:
    """The cuts between `count` equal parts, each rounded as coarsely as the numbers around it allow."""
    order = np.lexsort((individuals, numbers))
    numbers, individuals = numbers[order], individuals[order]
    once = numbers[np.append(True, (np.diff(numbers) != 0) | (individuals[1:] != individuals[:-1]))]
    reach, cuts = max(SHARED_BY // 2, len(once) // (8 * count)), []
    for cut in numbers[np.linspace(0, len(numbers) - 1, count + 1).round().astype(int)[1:-1]]:
        first, end = once.searchsorted(cut), once.searchsorted(cut, side="right")
        around = once[max(0, first - reach) : end + reach]
        cuts.append(rounded_level(cut, once) if end - first >= SHARED_BY else rounded(cut, np.ptp(around)))
    return cuts


def _gap(level: float, numbers: Array) -> float:
    """The distance to the nearest other number, or to zero if there is none."""
    others = numbers[numbers != level]
    return float(abs(others - level).min()) if len(others) else abs(level)


def _upper_bound(numbers: Array, individuals: Array) -> float:
    top = float(numbers.max())
    if top in IMPERSONAL:
        return top + 0.0
    if how_many(individuals[numbers == top]) >= SHARED_BY:
        level = rounded_level(top, numbers)
        return level if level == top else _next_multiple(top, _round_step(_gap(top, numbers) / 10))
    values = np.unique(np.append(numbers[:: 1 + len(numbers) // SAMPLE], top))
    if len(values) == 1:
        return _next_multiple(top, _round_step(abs(top) / 2))
    # A step follows the spread of the highest values, and spans two or more possible ones, so that it hides which.
    tail = top - values[max(0, len(values) - max(SHARED_BY, len(values) // 10))]
    return _next_multiple(top, _round_step(max(tail / 3, 2.01 * np.diff(values).min())))


def _round_step(most: float) -> float:
    """The largest of ... 0.5, 1, 2, 5, 10 ... that is within `most`."""
    power = 10.0 ** math.floor(math.log10(max(most, 1e-300)))
    return power * (5 if 5 * power <= most else 2 if 2 * power <= most else 1)


def _next_multiple(number: float, step: float) -> float:
    multiple = rounded((math.floor(number / step + 1e-9) + 1) * step, step / 10)
    return max(multiple, number)  # a step may be finer than a float can hold
