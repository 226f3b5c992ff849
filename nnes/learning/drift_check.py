"""Whether later cases are harder to answer than cases held out at random. A linear model is quick enough to ask."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.learning.splits import BLOCKS, from_folds, later_blocks, strata, stratified_folds
from nnes.learning.timeline import Timeline
from nnes.model.columns import Attribute
from nnes.model.outputs import desired_outputs, spans, to_beliefs
from nnes.threads import one_thread
from nnes.training.dataset import Dataset, Splits
from nnes.training.linear import train_linear

FEWEST_TESTED, MOST_CASES = 25, 5000
WORSE = 1.1  # times the error on random folds
STANDARD_ERRORS = 2
PERIODS = 12


def drifts(dataset: Dataset, timeline: Timeline, groups: Array) -> bool:
    """`groups` (cases,) are kept together in the random folds."""
    dated = np.flatnonzero(np.isfinite(timeline.times))
    cases = dated[np.sort(np.random.default_rng(0).permutation(len(dated))[:MOST_CASES])]
    dataset, times = dataset.take(cases), timeline.times[cases]
    later = later_blocks(times, BLOCKS)
    if len(later.tested) < FEWEST_TESTED or later.train.sum(axis=1).min() < FEWEST_TESTED:
        return False
    # Three folds train on two thirds of the cases, as the blocks do on average.
    shuffled = from_folds(stratified_folds(strata(dataset), groups[cases], 3, np.random.default_rng(0)))
    reads_time = any(attribute.name == timeline.column for attribute in dataset.attributes)
    with one_thread():
        usual = _errors(_with_periods(dataset, times) if reads_time else dataset, shuffled)
        return any(map(_is_worse, _errors(dataset, later), usual))


def _errors(dataset: Dataset, splits: Splits) -> list[Array]:
    """For each target, the held-out errors (tested cases,): absolute for a value, and the Brier score for a class."""
    linear = train_linear(dataset, splits)
    gaps = to_beliefs(linear.targets, linear.held_out.copy())
    gaps -= desired_outputs(linear.targets, dataset.truth[:, splits.tested])
    return [
        abs(gaps[span][0]) if target.is_number else np.square(gaps[span]).sum(axis=0)
        for target, span in zip(linear.targets, spans(linear.targets), strict=True)
    ]


def _with_periods(dataset: Dataset, times: Array) -> Dataset:
    """A network that reads the time can learn each period's own level. This lets the linear model do so too."""
    periods = np.searchsorted(np.sort(times)[spaced(len(times), PERIODS + 1)[1:-1]], times)
    attribute = Attribute("period", labels=tuple(map(str, range(PERIODS))))
    return replace(dataset, attributes=(*dataset.attributes, attribute), facts=np.vstack([dataset.facts, periods]))


def _is_worse(later: Array, usual: Array) -> bool:
    noise = np.sqrt(later.var() / len(later) + usual.var() / len(usual))
    return bool(later.mean() > max(WORSE * usual.mean(), usual.mean() + STANDARD_ERRORS * noise, 1e-3))
