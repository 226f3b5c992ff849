"""The natural bounds of a value, such as 0 or 100%, as the cases show them. A mere record is no bound."""

import re
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from nnes.arrays import Array
from nnes.learning.signs import is_bell_curve, is_signed
from nnes.model.rounding import SHARED_BY, count_distinct, rounded_range
from nnes.model.targets import Target
from nnes.training.dataset import Dataset

FEWEST_CASES = 10
TAIL = 40  # the highest values, from which to judge how far more of them would reach
MISSING = 2.5  # a tail was cut off if this many cases would be expected beyond the bound
PILED = 0.02  # the least share of the cases in a pile at one end
PERCENTAGE = re.compile(r"%|(?<![a-z])(percent(age|ile)?|pct)(?![a-z])")
PROPORTION = re.compile(r"(?<![a-z])(proportion|fraction|probability)(?![a-z])")


def with_bounds(dataset: Dataset) -> Dataset:
    targets = tuple(
        _bounded(target, values, dataset.individuals) if target.is_number else target
        for target, values in zip(dataset.targets, dataset.truth, strict=True)
    )
    return replace(dataset, targets=targets)


def _bounded(target: Target, values: Array, individuals: Array) -> Target:
    if len(values) < FEWEST_CASES or values.min() == values.max():
        return target
    full = None if is_signed(target) else _full_scale(target.name, values)
    floor = 0.0 if full or _stays_above_zero(target, values) else None
    ceiling = 0.0 if _stays_above_zero(target, -values) else full
    low, high = rounded_range(values, individuals)
    if _piles_at_top(-values, individuals):
        floor = low
    if _piles_at_top(values, individuals):
        ceiling = high if ceiling is None else min(high, ceiling)
    return replace(target, floor=floor, ceiling=ceiling)


def _stays_above_zero(target: Target, values: Array) -> bool:
    """Most values with no negative case are amounts, so it takes evidence to think otherwise."""
    if values.min() < 0:
        return False
    if (signed := is_signed(target)) is not None:
        return not signed or _stops_at(-values, 0)
    expected_below = len(values) * NormalDist(values.mean(), values.std()).cdf(0)
    return expected_below >= MISSING or not is_bell_curve(values)


def _piles_at_top(values: Array, individuals: Array) -> bool:
    """Whether the highest value is far commoner than those just under it, as at a cap or the end of a gauge."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < FEWEST_CASES or count_distinct(individuals[values == distinct[-1]]) < SHARED_BY:
        return False
    return bool(counts[-1] >= max(PILED * len(values), 3 * counts[-4:-1].max()))


def _full_scale(name: str, values: Array) -> float | None:
    """1 for a proportion and 100 for a percentage, where the name or the values show that it is one."""
    if values.min() < 0 or values.max() > 100:
        return None
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    full = 1.0 if values.max() <= 1 else 100.0
    if PROPORTION.search(words) or _stops_at(values, full):
        return full
    return 100.0 if PERCENTAGE.search(words) else None


def _stops_at(values: Array, bound: float) -> bool:
    """Whether several values reach the bound, or they crowd so near it that an unbounded tail would have passed it."""
    if np.count_nonzero(values == bound) >= 3:
        return True
    if np.mean(values > bound - (bound - values.min()) / 4) < 1 / 3:  # an even spread has a quarter here
        return False
    start, *tail = np.sort(values)[-1 - min(TAIL, len(values) // 2) :]
    excess = np.mean(tail) - start  # the scale of an exponential tail
    return bool(excess > 0 and len(tail) * np.exp((start - bound) / excess) >= MISSING)
