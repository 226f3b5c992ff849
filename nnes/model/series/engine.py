"""A forecast from its lagged attributes: a linear model for that many steps ahead, plus what the network adds.

The network reads the target's lags less their recent level, and answers, in units of volatility. So what it learned
still holds once a series has grown past its old range, and several series of different sizes can share it.
"""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute
from nnes.model.engine import Engine
from nnes.model.inputs import Encoding, FactRows
from nnes.model.network import Network
from nnes.model.series.series import AHEAD, Series
from nnes.model.targets import Target

HARMONICS = 2 * np.pi / 365.25 * np.arange(1, 4)  # of the year, in radians a day
CHUNK = 8192


class ForecastEngine:
    def __init__(self, series: Series, encoding: Encoding, network: Network, target: Target) -> None:
        self.series, self.attributes, self.target = series, encoding.attributes, target
        self._network = Engine(encoding, network, [Target(target.name)])
        self._regression = Regressions(series, self.attributes)

    def believe(self, facts: FactRows) -> Array:
        facts, target = np.asarray(facts, float), self.target
        values = np.empty(facts.shape[1])
        for start in range(0, len(values), CHUNK):
            values[start : start + CHUNK] = self._values(facts[:, start : start + CHUNK])
        return target.bounded_outputs((values - target.centre) / target.scale)[None]

    def _values(self, facts: Array) -> Array:
        series = self.series
        outputs = self._network.believe(relative_facts(series, facts))[0].astype(float)
        correction = series.network_gain * outputs + series.network_shift
        return self._regression(facts) + series.volatilities(facts) * correction


class Regressions:
    def __init__(self, series: Series, attributes: Sequence[Attribute]) -> None:
        self.series, self.attributes = series, attributes
        self.slopes = np.array([each.slopes for each in series.regressions]).T  # (attributes + 1, regressions)
        self.relative = np.array([each.relative for each in series.regressions]).T

    def __call__(self, facts: Array) -> Array:
        """(cases,): the values that the linear models give."""
        series, chosen = self.series, self.series.regression_of(facts)
        relative = np.einsum("ic,ic->c", self.relative[:, chosen], relative_inputs(series, self.attributes, facts))
        plain = np.einsum("ic,ic->c", self.slopes[:-1, chosen], facts) + self.slopes[-1, chosen]
        return plain + series.volatilities(facts) * relative


def relative_facts(series: Series, facts: Array) -> Array:
    """The facts as the network reads them. The base stays as it is, so that the network can tell the level."""
    others = [index for index in series.levels if index != series.base]
    relative = facts.copy()
    relative[others] = (facts[others] - facts[series.base]) / series.volatilities(facts)
    relative[series.yearly] /= series.volatilities(facts)
    return relative


def relative_parts(series: Series, attributes: Sequence[Attribute]) -> list[tuple[int, str]]:
    """The attributes whose effect grows with volatility, each with its coding: "labels", "harmonics" or "number"."""
    return [
        (index, "labels" if attribute.labels else "harmonics" if lag.kind == "day_of_year" else "number")
        for index, (lag, attribute) in enumerate(zip(series.lags, attributes, strict=True))
        if lag.column != series.target and lag.kind != AHEAD
    ]


def relative_inputs(series: Series, attributes: Sequence[Attribute], facts: Array) -> Array:
    """(inputs, cases): those attributes, coded, and then a row of ones."""
    rows = []
    for index, coding in relative_parts(series, attributes):
        if coding == "labels":
            rows.append(facts[index] == np.arange(len(attributes[index].labels))[:, None])
        elif coding == "harmonics":
            rows += [wave(HARMONICS[:, None] * facts[index]) for wave in (np.sin, np.cos)]
        else:
            rows.append(facts[index])
    return np.vstack([*rows, np.ones(facts.shape[1])])
