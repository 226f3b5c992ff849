"""How large a series' errors are likely to be, as a mix of a constant, its level and its recent changes."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from nnes.arrays import Array, spaced
from nnes.model.rounding import significant
from nnes.model.series.series import Series

SHARES = 4  # each part gets a multiple of 1 / SHARES
LEAST = 0.1  # of a small usual change, so that a flat stretch does not give a size of 0
EVIDENCE = 0.25  # that each case is worth, since neighbouring errors are alike
MOST_CASES = 10_000


def changes_of(series: Series) -> list[int]:
    """The attributes that are mean changes: the long-run one first."""
    return [index for index, lag in enumerate(series.lags) if lag.kind == "change"]


def best_mix(facts: Array, parts: Sequence[int], errors: Array | None) -> tuple[float, ...]:
    """Weights for each attribute's size, and then a constant. Only the `parts` get any, and the first is a change.

    Every mix counts as far as Laplace errors in proportion to it fit `errors` (cases,); with none, the first part does.
    """
    sample = spaced(facts.shape[1], MOST_CASES)
    sizes = np.vstack([abs(facts[list(parts)][:, sample]), np.ones(len(sample))])  # (parts + 1, cases)
    changes, means = sizes[0][sizes[0] > 0] if sizes[0].any() else np.ones(1), sizes.mean(axis=1)
    mixes = np.array([mix for mix in product(range(SHARES + 1), repeat=len(sizes)) if sum(mix) == SHARES]) / SHARES
    mixes *= np.divide(changes.mean(), means, out=np.zeros(len(means)), where=means > 0)
    mixes[:, -1] += (least := LEAST * np.quantile(changes, 0.1))
    mix = mixes[-1]
    if errors is not None:
        tried = mixes @ sizes
        costs = np.log(tried).mean(axis=1) + np.log(((abs(errors[sample]) + 1e-6 * least) / tried).mean(axis=1))
        mix = np.average(mixes, 0, np.exp(EVIDENCE * len(sample) * (costs.min() - costs)))
    weights = np.zeros(len(facts) + 1)
    weights[[*parts, -1]] = mix
    return tuple(significant(each, 3) for each in weights)
