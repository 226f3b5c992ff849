"""A forecaster's scores, beside those of the forecasts that need no learning."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.forecasting.backtest import Backtest
from nnes.metrics.scores import Score, headlines, score, score_beside
from nnes.model.outputs import Verdicts
from nnes.model.series.series import Series
from nnes.model.series.widths import widened
from nnes.model.targets import Target


def as_verdicts(target: Target, values: Array) -> Verdicts:
    return Verdicts(target, ((values - target.centre) / target.scale)[None])


def forecast_score(series: Series, ours: Verdicts, facts: Array, truth: Array, trivial: Array, linear: Array) -> Score:
    """`trivial` and `linear` (cases,) are values. The naive forecasts are lags, so they read no later than ours."""
    target = ours.target
    guesses = as_verdicts(target, trivial), as_verdicts(target, linear) if np.isfinite(linear).all() else None
    unbounded = replace(target, floor=None, ceiling=None)
    return score_beside(ours, truth, *guesses) | {
        name: None if index is None else headlines(score(as_verdicts(unbounded, facts[index]), truth))
        for name, index in {"same_as_last": series.latest, "same_as_last_season": series.last_season}.items()
    }


def backtest_score(series: Series, target: Target, test: Backtest) -> Score:
    """The figures at the horizon, and in `steps` those for fewer steps ahead as well."""
    steps = [
        _score(series, target, test, test.cases.start == each.start) | {"ahead": each.start}
        for each in series.regressions
    ]
    kept = ("ahead", "cases", "coverage", "same_as_last", "same_as_last_season")
    return steps[-1] | {"steps": [headlines(each, *kept) for each in steps]}


def block_scores(series: Series, target: Target, test: Backtest) -> list[Score]:
    furthest = test.cases.start == series.horizon
    blocks = np.unique(test.blocks[furthest])
    return [headlines(_score(series, target, test, furthest & (test.blocks == each)), "cases") for each in blocks]


def _score(series: Series, target: Target, test: Backtest, chosen: Array) -> Score:
    cases = test.cases.take(chosen)
    ours = widened(as_verdicts(target, test.values[chosen]), series.widths(cases.facts) * cases.stretch)
    return forecast_score(series, ours, cases.facts, cases.truth, test.means[chosen], test.linear[chosen])
