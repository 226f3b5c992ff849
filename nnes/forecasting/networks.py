"""The network of a forecaster. It learns what the regressions miss, and counts as far as later cases bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.arrays import Array, spaced
from nnes.forecasting.cases import LaggedCases
from nnes.learning.datasets import build_dataset
from nnes.learning.splits import from_folds
from nnes.model.columns import Attribute
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network, Shape
from nnes.model.series.engine import Regressions, relative_facts
from nnes.model.series.series import Series
from nnes.model.targets import Target
from nnes.recipes.settings import Settings
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.linear import train_linear
from nnes.training.published.driver import train_published
from nnes.training.published.settings import Published
from nnes.training.search.driver import train_default
from nnes.training.search.editing import with_inputs
from nnes.training.search.plan import make_plan

FEWEST_READINGS = 100  # with fewer, a network could only learn noise
MOST_CASES = {"quick": 2000, "normal": 4000, "thorough": 20_000}
FOLDS = 3
OUTLIER = 8  # median errors, beyond which an error is cut off, so that one flood cannot decide the weights
# The regressions have done most of the work, so the search is smaller than for a table of cases.
SEARCHES = {
    "quick": {"population": 2, "generations": 1, "members": 2, "steps": 80, "bins": 0},
    "normal": {"population": 3, "generations": 2, "members": 3, "steps": 600, "bins": 0},
}
CASES_A_STEP = 4  # a short series gets fewer steps of BP, down to those of a quick search


@dataclass(frozen=True, eq=False)
class Correction:
    encoding: Encoding
    network: Network
    gain: float = 0.0
    shift: float = 0.0
    trained: Trained | None = None

    def applied(self, series: Series) -> Series:
        return replace(series, network_gain=self.gain, network_shift=self.shift)


def no_correction(attributes: Sequence[Attribute]) -> Correction:
    empty = Network(Shape(0, (), 1), np.zeros((1, 1), np.float32))
    return Correction(*_reading_all(Encoding(tuple(attributes), (), ()), empty))


def learn_correction(
    series: Series, attributes: Sequence[Attribute], cases: LaggedCases, settings: Settings, run: Run
) -> Correction:
    if settings.method == "linear" or len(np.unique(cases.keys)) < FEWEST_READINGS:
        return no_correction(attributes)
    cases = cases.take(np.argsort(cases.positions, kind="stable")[spaced(len(cases), MOST_CASES[settings.effort])])
    errors = (cases.truth - Regressions(series, attributes)(cases.facts)) / series.volatilities(cases.facts)
    limit = OUTLIER * np.median(abs(errors))
    if limit < 1e-6:
        return no_correction(attributes)
    typed = [
        *zip(attributes, relative_facts(series, cases.facts), strict=True),
        (Target(series.target), errors.clip(-limit, limit)),
    ]
    splits = from_folds(np.arange(len(cases)) * FOLDS // len(cases))  # stretches of time, as neighbours are alike
    trained = _train(build_dataset(typed, None), splits, settings, run)
    (target,) = trained.targets
    share = _best_share(target.centre + target.scale * trained.held_out[0], errors)
    encoding, network = _reading_all(replace(trained.encoding, attributes=tuple(attributes)), trained.network)
    return Correction(encoding, network, share * target.scale, share * target.centre, trained)


def _train(dataset: Dataset, splits: Splits, settings: Settings, run: Run) -> Trained:
    if isinstance(settings.learner, Published):
        return train_published(dataset, splits, settings.method, settings.learner, run)
    smaller = dict(SEARCHES.get(settings.effort, {}))
    if smaller:
        smaller["steps"] = int(np.clip(len(dataset) / CASES_A_STEP, SEARCHES["quick"]["steps"], smaller["steps"]))
    unset: dict[str, Any] = {key: each for key, each in smaller.items() if getattr(settings.learner, key) is None}
    plan = make_plan(dataset, "quick" if smaller else "normal", replace(settings.learner, **unset))
    return train_default(dataset, splits, plan, train_linear(dataset, splits), run)


def _best_share(held_out: Array, errors: Array) -> float:
    """How much of the network's held-out answers to add, for the least absolute error."""
    shares = np.linspace(0, 1, 11)
    return float(shares[abs(errors - shares[:, None] * held_out).mean(axis=1).argmin()])


def _reading_all(encoding: Encoding, network: Network) -> tuple[Encoding, Network]:
    """The regressions read every attribute, so each gets an input, with no weight where the network pruned it."""
    ramps = tuple(Ramp(index, 0.0, 1.0, 0.0, 1.0) for index in np.flatnonzero(~encoding.used).tolist())
    if not ramps:
        return encoding, network
    old = np.arange(len(ramps) + encoding.size) >= len(ramps)
    weights = with_inputs(network, old, np.ones_like(old))
    return replace(encoding, ramps=(*ramps, *encoding.ramps)), replace(
        weights, shape=replace(network.shape, inputs=len(old))
    )
