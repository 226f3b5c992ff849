"""`nnes.maximise` and `nnes.minimise`: the genetic algorithm on any function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.options import checked, updated
from nnes.training.published.coding import coding_for
from nnes.training.published.genetic import evolve
from nnes.training.published.settings import FUNCTION_DEFAULTS, implied
from nnes.training.stage import Stage

Function = Callable[[Any], float]


@dataclass(frozen=True, eq=False)
class Optimum:
    x: Any  # a float, or an array where the bounds were sequences
    value: float
    best: Array  # the function's best and mean value in each generation
    mean: Array


def maximise(function: Function, low: ArrayLike, high: ArrayLike, *, seed: int = 0, **settings: Any) -> Optimum:
    """Search from `low` to `high`, two numbers or two sequences, for the x that gives the function its largest value.

    The settings are the GA's, such as `bits`, `population`, `generations`, `crossover` and `mutation`.
    """
    return _optimise(function, -1, low, high, seed, settings)


def minimise(function: Function, low: ArrayLike, high: ArrayLike, *, seed: int = 0, **settings: Any) -> Optimum:
    """As `maximise`, for the smallest value."""
    return _optimise(function, 1, low, high, seed, settings)


def _optimise(function: Function, sign: int, low: Any, high: Any, seed: int, given: dict[str, Any]) -> Optimum:
    settings, rng = updated(FUNCTION_DEFAULTS, implied(checked(FUNCTION_DEFAULTS, given))), np.random.default_rng(seed)
    low, high = _bounds(low, high)

    def as_given(numbers: Array) -> Any:
        return numbers.reshape(low.shape).copy() if low.ndim else float(numbers[0])

    def cost_of(individuals: Array) -> Array:
        return sign * np.array([_value(function, as_given(numbers)) for numbers in individuals])

    first = rng.uniform(low.ravel(), high.ravel(), (settings.population, low.size))
    found = evolve(cost_of, first, coding_for(settings, low.ravel(), high.ravel()), settings, rng, -np.inf, Stage())
    best, mean = (sign * found.curves[name] for name in ("ga_best", "ga_mean"))
    return Optimum(as_given(found.best), sign * found.cost, best, mean)


def _bounds(low: Any, high: Any) -> tuple[Array, Array]:
    try:
        lows, highs = np.broadcast_arrays(np.asarray(low, float), np.asarray(high, float))
        if lows.size and (lows < highs).all() and np.isfinite([lows, highs]).all():
            return lows, highs
    except (ValueError, TypeError):
        pass
    raise UsageError(f"Cannot search from {low} to {high}. Give finite bounds of one length, each low under its high.")


def _value(function: Function, x: Any) -> float:
    value = float(function(x))
    if not np.isfinite(value):
        raise UsageError(f"The function gave {value} at {x}. It must be finite everywhere between the bounds.")
    return value
