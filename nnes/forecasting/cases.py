"""A history as solved cases: each is one reading, with what was known some steps before it."""

from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.model.series.lags import Lagger, stretches
from nnes.model.series.readings import ROOM, positions_of

EACH_STEP = 12  # up to this many steps ahead, each has its own regression
GROWTH = 1.25  # beyond it, each regression starts this much further ahead than the last
MOST_CASES, MOST_FOR_ONE = 120_000, 40_000  # in all, and for one regression


@dataclass(frozen=True, eq=False)
class LaggedCases:
    facts: Array  # (attributes, cases)
    truth: Array  # (cases,), as are the rest
    keys: Array
    ahead: Array
    start: Array  # of the regression for that many steps ahead
    stretch: Array  # how much less certain it is, because the latest readings are missing

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, cases: Array) -> "LaggedCases":
        return LaggedCases(*(part[..., cases] for part in vars(self).values()))

    @property
    def positions(self) -> Array:
        return positions_of(self.keys)


def regression_starts(horizon: int) -> Array:
    """The horizon always has its own, since `predict` and the scores are for that many steps."""
    further = EACH_STEP * GROWTH ** np.arange(40)
    starts = np.unique([*range(1, EACH_STEP), *further.astype(int), horizon])
    return starts[starts <= horizon]


def lagged_cases(lagger: Lagger, warm_up: int, rng: np.random.Generator) -> LaggedCases:
    """A case for each reading and each regression, or for a sample of the readings where that would be too many."""
    series, keys = lagger.series, lagger.target.keys[1:-1]
    first = keys[keys.searchsorted(keys // ROOM * ROOM)]
    starts, parts = regression_starts(series.horizon), []
    for start, end in zip(starts, [*starts[1:], series.horizon + 1], strict=True):
        ahead = rng.integers(start, end, len(keys))
        age = lagger.target.age(keys - ahead)
        rows = np.flatnonzero((keys - first >= np.maximum(warm_up, ahead) + 1) & (age <= max(series.season, 4)))
        rows = np.sort(rng.permutation(rows)[: min(MOST_FOR_ONE, MOST_CASES // len(starts))])
        parts.append((keys[rows], ahead[rows], np.full(len(rows), start), stretches(age[rows], ahead[rows])))
    keys, ahead, start, stretch = map(np.concatenate, zip(*parts, strict=True))
    cases = LaggedCases(lagger.facts(keys, ahead), lagger.target.exactly(keys), keys, ahead, start, stretch)
    return cases.take(np.flatnonzero(~np.isnan(cases.facts).any(axis=0)))
