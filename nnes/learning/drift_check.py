"""Whether later cases are harder to answer than cases held out at random.

Two quick models are asked. A linear one sees a level or a slope that moves. The nearest cases see what a network would
gain in random folds from a case's neighbours in time.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.learning.splits import BLOCKS, from_folds, later_blocks, strata, stratified_folds
from nnes.learning.timeline import Timeline
from nnes.model.columns import Attribute
from nnes.model.outputs import desired_outputs, spans, to_beliefs
from nnes.model.targets import Target
from nnes.threads import one_thread
from nnes.training.dataset import Dataset, Splits
from nnes.training.linear import train_linear

FEWEST_TESTED, MOST_CASES = 25, 5000
WORSE = 1.1  # times the error on random folds
STANDARD_ERRORS = 2
PERIODS, NEIGHBOURS = 12, 3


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
    reads_time = any(each.name in (timeline.column, f"{timeline.column}: year") for each in dataset.attributes)
    with one_thread():
        usual = _linear_errors(_with_periods(dataset, times) if reads_time else dataset, shuffled)
        if any(map(_is_worse, _linear_errors(dataset, later), usual)):
            return True
        return any(map(_is_worse, _neighbour_errors(dataset, later), _neighbour_errors(dataset, shuffled)))


def _linear_errors(dataset: Dataset, splits: Splits) -> list[Array]:
    linear = train_linear(dataset, splits)
    beliefs = to_beliefs(linear.targets, linear.held_out.copy())
    return _errors(linear.targets, beliefs - desired_outputs(linear.targets, dataset.truth[:, splits.tested]))


def _neighbour_errors(dataset: Dataset, splits: Splits) -> list[Array]:
    linear = train_linear(dataset, splits)  # for its standardised inputs and targets
    inputs, desired = linear.encoding.encode(dataset.facts), desired_outputs(linear.targets, dataset.truth)
    gaps = []
    for train, test in splits:
        distances = np.square(inputs[:, train]).sum(axis=0) - 2 * inputs[:, test].T @ inputs[:, train]
        # The noise breaks ties, which would otherwise all go to the same few cases.
        distances += np.random.default_rng(0).random(distances.shape, np.float32) / 1000
        count = min(NEIGHBOURS, len(train))
        nearest = train[distances.argpartition(count - 1, axis=1)[:, :count]]
        gaps.append(desired[:, nearest].mean(axis=2) - desired[:, test])
    return _errors(linear.targets, np.hstack(gaps))


def _errors(targets: Sequence[Target], gaps: Array) -> list[Array]:
    """For each target, its errors (cases,): absolute for a value, and the Brier score for a class."""
    return [
        abs(gaps[span][0]) if target.is_number else np.square(gaps[span]).sum(axis=0)
        for target, span in zip(targets, spans(targets), strict=True)
    ]


def _with_periods(dataset: Dataset, times: Array) -> Dataset:
    """A network that reads the time can learn each period's own level. This lets the linear model do so too."""
    periods = np.searchsorted(np.sort(times)[spaced(len(times), PERIODS + 1)[1:-1]], times)
    attribute = Attribute("period", labels=tuple(map(str, range(PERIODS))))
    return replace(dataset, attributes=(*dataset.attributes, attribute), facts=np.vstack([dataset.facts, periods]))


def _is_worse(later: Array, usual: Array) -> bool:
    noise = np.sqrt(later.var() / len(later) + usual.var() / len(usual))
    return bool(later.mean() > max(WORSE * usual.mean(), usual.mean() + STANDARD_ERRORS * noise, 1e-3))
