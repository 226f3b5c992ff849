"""Forecasts of the later readings, each from a model that learned only from readings before its origin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.forecasting.cases import LaggedCases
from nnes.forecasting.networks import learn_correction
from nnes.forecasting.regression import with_regressions, with_volatility
from nnes.forecasting.volatility import best_mix, changes_of
from nnes.learning.intervals import with_intervals
from nnes.model.columns import Attribute
from nnes.model.rounding import significant
from nnes.model.series.engine import ForecastEngine, Regressions
from nnes.model.series.series import Series, mixed
from nnes.model.targets import Target
from nnes.recipes.settings import Settings
from nnes.training.dataset import Run

TESTED = 0.4  # the share of the cases, from the latest back
BLOCKS = 4
DOUBT, ENOUGH_TESTED = 3, 400  # 50 tested readings widen an interval by a quarter, and 400 not at all
LARGE = np.linspace(0.75, 0.95, 9)  # quantiles of the errors
FEWEST_LEARNED = 4  # cases for each regression, before the first block


@dataclass(frozen=True, eq=False)
class Backtest:
    cases: LaggedCases  # the tested ones
    values: Array  # (cases,), as are the rest
    linear: Array  # the regressions' values alone
    means: Array  # of the readings learned from
    blocks: Array  # which block each is in


def block_starts(series: Series, cases: LaggedCases, count: int = BLOCKS) -> Array:
    """The position at which each block of later cases starts; none if too few cases would come before them."""
    positions = np.sort(cases.positions[cases.start == series.horizon])
    if len(positions) <= FEWEST_LEARNED:
        return np.empty(0, int)
    least = max(
        np.sort(cases.positions[cases.start == start])[:FEWEST_LEARNED].max() for start in np.unique(cases.start)
    )
    first = max(int((1 - TESTED) * len(positions)), int(positions.searchsorted(least + series.horizon)))
    tested = positions[first:]
    return np.unique(tested[len(tested) * np.arange(count) // count]) if len(tested) >= 2 else tested[:0]


def backtest(
    series: Series,
    attributes: Sequence[Attribute],
    target: Target,
    cases: LaggedCases,
    starts: Array,
    settings: Settings,
    run: Run,
) -> Backtest:
    """The regressions are learned again before each block; the volatility and the network, only before the first."""
    tested = cases.take(cases.positions >= starts[0])
    blocks = starts.searchsorted(tested.positions, "right") - 1
    values, linear, means = np.empty((3, len(tested)))
    for block, start in enumerate(starts):
        earlier, later = cases.take(cases.positions <= start - series.horizon), blocks == block
        if not block:
            series = with_volatility(series, attributes, earlier)
        series = with_regressions(series, attributes, earlier)
        if not block:
            correction = learn_correction(series, attributes, earlier, settings, run)
        engine = ForecastEngine(correction.applied(series), correction.encoding, correction.network, target)
        values[later] = target.centre + target.scale * engine.believe(tested.facts[:, later])[0]
        linear[later] = target.bounded(Regressions(series, attributes)(tested.facts[:, later]))
        means[later] = earlier.truth.mean()
    return Backtest(tested, values, linear, means, blocks)


def calibrated(series: Series, target: Target, test: Backtest) -> tuple[Series, Target]:
    """Intervals that held the tested readings: a width for each regression, and then a reach for each level."""
    cases, errors = test.cases, test.cases.truth - test.values
    sizes, chosen = abs(errors) / cases.stretch, series.regression_of(cases.facts)
    growth = _growth(sizes / series.volatilities(cases.facts), chosen)
    sample = spaced(len(cases), int((chosen == 0).sum()))  # a reading counts once, however often it was forecast
    parts = [*changes_of(series), series.latest, series.base]
    spread = best_mix(cases.facts[:, sample], parts, (sizes / growth[chosen])[sample])
    spreads = mixed(spread, cases.facts)
    usual = significant(np.median(spreads), 3)
    widths = (significant(each / usual, 4) for each in _growth(sizes / spreads, chosen))
    regressions = tuple(replace(each, width=width) for each, width in zip(series.regressions, widths, strict=True))
    series = replace(series, spread=spread, usual_spread=usual, regressions=regressions)
    evened = errors / (series.widths(cases.facts) * cases.stretch)
    target = with_intervals(target, test.values, test.values + _with_bias_either_way(evened, test.blocks))
    return series, replace(target, margin=significant(target.margin * _doubt(int((chosen == 0).sum())), 3))


def _doubt(readings: int) -> float:
    """How much wider intervals must be where few readings were tested, since those show few of the ways to go wrong."""
    return max(1.0, 1 + DOUBT * (readings**-0.5 - ENOUGH_TESTED**-0.5))


def _with_bias_either_way(errors: Array, blocks: Array) -> Array:
    """Every other error has its block's bias reversed. Skew lasts, but the next period may lean the other way."""
    biases = np.array([np.median(errors[blocks == each]) for each in np.unique(blocks)])
    return errors - 2 * (np.arange(len(errors)) % 2) * biases[np.unique(blocks, return_inverse=True)[1]]


def _growth(sizes: Array, chosen: Array) -> Array:
    """(regressions,): each one's large errors, over those one step ahead. Their mean is steadier than a quantile."""
    large = np.array([np.quantile(sizes[chosen == each], LARGE).mean() for each in range(chosen.max() + 1)])
    rising = _rising(np.maximum(large, 1e-3 * large.max() or 1))
    return rising / rising[0]


def _rising(numbers: Array) -> Array:
    """The nearest sequence that never falls (isotonic regression), as looking further ahead is never easier."""
    sums, ends = np.append(0, numbers.cumsum()), np.arange(len(numbers))
    means = (sums[ends + 1] - sums[ends, None]) / np.maximum(ends + 1 - ends[:, None], 1)  # (first, last)
    return np.array([means[: at + 1, at:].min(axis=1).max() for at in ends])
