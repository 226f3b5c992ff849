"""The linear part of a forecaster: a regression on the lags for each number of steps ahead, and the volatility."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.forecasting.cases import LaggedCases
from nnes.forecasting.ridge import robust_ridge
from nnes.forecasting.volatility import best_mix, changes_of
from nnes.model.columns import Attribute
from nnes.model.series.engine import Regressions, relative_inputs
from nnes.model.series.series import AHEAD, Regression, Series

LEVEL_CAUTION = 3  # divides the base's input, as a short record overstates the pull back to its mean level
HALF_LIFE = 0.75  # of a case's weight, as a share of the history


def with_volatility(series: Series, attributes: Sequence[Attribute], cases: LaggedCases) -> Series:
    """The volatility that best foretells the size of a first regression's errors."""
    cases, parts = cases.take(cases.start == 1), [changes_of(series)[0], series.latest, series.base]
    first = with_regressions(replace(series, volatility=best_mix(cases.facts, parts, None)), attributes, cases)
    errors = cases.truth - Regressions(first, attributes)(cases.facts)
    return replace(series, volatility=best_mix(cases.facts, parts, errors))


def with_regressions(series: Series, attributes: Sequence[Attribute], cases: LaggedCases) -> Series:
    found = [_fit(series, attributes, cases.take(cases.start == start)) for start in np.unique(cases.start)]
    return replace(series, regressions=tuple(found))


def _fit(series: Series, attributes: Sequence[Attribute], cases: LaggedCases) -> Regression:
    """Each case is measured from its base, in units of its volatility. With no evidence, the forecast is the base."""
    facts, units, base = cases.facts, series.volatilities(cases.facts), cases.facts[series.base]
    lags = [index for index in series.levels if index != series.base]
    pairs = enumerate(zip(series.lags, attributes, strict=True))
    numbers = [
        at for at, (lag, each) in pairs if each.is_number and at not in lags and (lag.column or lag.kind == AHEAD)
    ]
    relative = relative_inputs(series, attributes, facts)
    centres = np.average(facts[numbers], 1, (units.min() / units) ** 2)
    means = np.append(relative[:-1].mean(1), 0)
    parts = ((facts[lags] - base) / units, _centred(facts[numbers], centres) / units, _centred(relative, means))
    inputs = np.vstack(parts)

    scales = np.sqrt((inputs**2).mean(axis=1))
    scales[: len(lags)] = np.sqrt((scales[: len(lags)] ** 2).mean())  # lags share a unit, and so a scale
    scales[len(lags)] *= LEVEL_CAUTION
    scales[scales < 1e-100] = np.inf
    age = (cases.positions.max() - cases.positions) / (np.ptp(cases.positions) + 1)
    weights, further = 0.5 ** (age / HALF_LIFE) / cases.stretch**2, np.arange(len(inputs)) > len(lags)
    start = int(cases.start[0])
    desired = (cases.truth - base) / units
    found = robust_ridge(inputs / scales[:, None], desired, weights, further, start) / scales
    if found[len(lags)] > 0:  # the base may return to its long-run level, but must not run away from it
        scales[len(lags)] = np.inf
        found = robust_ridge(inputs / scales[:, None], desired, weights, further, start) / scales

    of_lags, of_numbers, of_relative = np.split(found, np.cumsum([len(lags), len(numbers)]))
    slopes = np.zeros(len(facts) + 1)
    slopes[lags], slopes[numbers], slopes[-1] = of_lags, of_numbers, -of_numbers @ centres
    slopes[series.base] += 1 - of_lags.sum()
    of_relative[-1] -= of_relative @ means
    return Regression(start, tuple(slopes.tolist()), tuple(of_relative.tolist()))


def _centred(rows: Array, centres: Array) -> Array:
    """A constant row becomes exactly 0, with no rounding error left to fit."""
    return (rows - centres[:, None]) * (np.ptp(rows, axis=1) + (centres == 0) > 0)[:, None]
