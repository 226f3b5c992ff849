"""How strongly a row's numbers show that they are a statistic of other rows.

Evidence is in bits: n bits mean that an ordinary case would match as well about once in 2**n tries.
"""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MOST_DECIMALS = 8


def _count(rows: Floats) -> Floats:
    return np.isfinite(rows).sum(axis=0).astype(float)


def _mean(rows: Floats) -> Floats:
    return np.nansum(rows, axis=0) / _count(rows)


def _variance(rows: Floats, lost: int = 1) -> Floats:
    return np.nansum((rows - _mean(rows)) ** 2, axis=0) / (_count(rows) - lost)


def _quantile(rows: Floats, share: float) -> Floats:
    """As `np.nanquantile`, which is many times slower."""
    ordered, at, columns = np.sort(rows, axis=0), (_count(rows) - 1) * share, np.arange(rows.shape[1])
    return ordered[np.floor(at).astype(int), columns] * (1 - at % 1) + ordered[np.ceil(at).astype(int), columns] * (
        at % 1
    )


# Each gives the one or more values that its name may stand for, for every column of (rows, columns).
STATISTICS: dict[str, Callable[[Floats], list[Floats]]] = {
    "total": lambda rows: [np.nansum(rows, axis=0)],
    "mean": lambda rows: [_mean(rows)],
    "deviation": lambda rows: [_variance(rows) ** 0.5, _variance(rows, 0) ** 0.5],
    "error": lambda rows: [(_variance(rows) / _count(rows)) ** 0.5],
    "variance": lambda rows: [_variance(rows), _variance(rows, 0)],
    "median": lambda rows: [_quantile(rows, 0.5)],
    "quartile": lambda rows: [_quantile(rows, 0.25), _quantile(rows, 0.75)],
    "extreme": lambda rows: [np.fmin.reduce(rows), np.fmax.reduce(rows)],
    "count": lambda rows: [_count(rows)],
}


def evidence(row: Floats, span: Floats, cases: Floats, statistics: Iterable[str], least_share: float) -> float:
    """The bits by which `row` is a statistic of `span`, a part of `cases`. 0 unless enough of its numbers match."""
    filled = np.isfinite(row)
    if len(span) < 2 or not filled.any():
        return 0
    with warnings.catch_warnings(action="ignore"):  # empty columns and overflows give NaN, which matches nothing
        wanted = np.array([value for name in statistics for value in STATISTICS[name](span)])
        slack = _rounding(row)
        # The rows may be shown rounded, while their statistic was calculated from all their digits.
        slack = np.where((span[:50] % 1 > 0).any(axis=0) & (row % 1 > 0), slack * 2, slack)
        matches = (abs(wanted - row) <= slack).any(axis=0)
        if matches.sum() < least_share * filled.sum():
            return 0
        row, slack, span, cases = row[matches], slack[matches], span[:, matches], cases[:, matches]
        chance = np.fmax(_chance(row, slack, span), _chance(row, slack, cases)) * len(wanted)
        return float(-np.log2(np.clip(np.nan_to_num(chance, nan=1), 1e-12, 1)).sum())


def _rounding(row: Floats) -> Floats:
    """Half a unit of each number's last digit."""
    scales = 10.0 ** np.arange(MOST_DECIMALS + 1)[:, None]
    is_whole = np.round(row * scales) / scales == row
    decimals = np.where(is_whole.any(axis=0), is_whole.argmax(axis=0), MOST_DECIMALS)
    return 0.5 * 10.0**-decimals + abs(row) * 1e-9


def _chance(row: Floats, slack: Floats, cases: Floats) -> Floats:
    """The chance that a case has each number: its share of the cases, or more by a heavy-tailed (Cauchy) density."""
    middle = _quantile(cases, 0.5)
    spreads = np.array([_variance(cases) ** 0.5, _quantile(abs(cases - middle), 0.5)]) + slack
    density = 1 / (np.pi * spreads * (1 + ((row - middle) / spreads) ** 2))
    return np.fmax(2 * slack * np.fmax.reduce(density), (abs(cases - row) <= slack).sum(axis=0) / _count(cases))


def running_totals(numbers: Floats) -> list[int]:
    """The rows that equal the sum of the two or more rows since the last such row."""
    found: list[int] = []
    start, size = 0, 64
    with warnings.catch_warnings(action="ignore"):
        while True:
            rows = numbers[start : start + size]
            above = np.nancumsum(rows, axis=0) - rows
            matches = ((abs(rows - above) <= 2 * _slack(rows)) & (rows != 0)).sum(axis=1)
            is_total = (matches > 0) & (matches >= 0.66 * (np.nan_to_num(rows) != 0).sum(axis=1))
            if len(later := np.flatnonzero(is_total[2:])):
                found.append(start + 2 + int(later[0]))
                start, size = found[-1] + 1, 64
            elif start + size >= len(numbers):
                return found
            else:
                size *= 8


def _slack(rows: Floats) -> Floats:
    return np.where(rows % 1 == 0, 0.25, 0.005)
