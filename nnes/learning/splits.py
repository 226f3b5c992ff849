"""Ways to cut cases into training and test sets."""

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array, spaced
from nnes.training.dataset import Dataset, Splits

BANDS = 5  # of a value, to stratify by
BLOCKS = 3  # of later cases. Shorter blocks would test only the near future, where drift has had no time to show
ENOUGH_TESTED = 4000  # held-out cases; more would hardly change a figure


def from_folds(folds: Array) -> Splits:
    """Each fold in turn is held out. `folds` (cases,) numbers them."""
    test = folds == np.unique(folds)[:, None]
    return Splits(~test, test)


def by_row_number(cases: int, count: int) -> Splits:
    return from_folds(np.arange(cases) % count)


def stratified_folds(strata: Array, groups: Array, count: int, rng: Generator) -> Array:
    """(cases,): each one's fold. Groups are assigned round-robin, stratum by stratum and largest first."""
    _, first, group_of, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    folds = np.empty(len(first), int)
    folds[np.lexsort((rng.random(len(first)), -sizes, strata[first]))] = np.arange(len(first)) % count
    return folds[group_of]


def later_blocks(times: Array, count: int, subjects: Array | None = None) -> Splits:
    """The later half in blocks, each tested after training on all that came before it.

    Equal times stay together, and a case with no time is in no split.
    """
    known = np.sort(times[np.isfinite(times)])
    starts = np.unique(known[(len(known) * (1 + np.arange(count) / count) / 2).astype(int)])
    starts = starts[starts > known[0]] if starts[-1] > known[0] else np.unique(known)[1:2]
    train = times < starts[:, None]
    test = ~train & (times < np.append(starts, np.inf)[1:, None])
    return Splits(train, test) if subjects is None else _on_new_subjects(train, test, subjects)


def _on_new_subjects(train: Array, test: Array, subjects: Array) -> Splits:
    """Each block tests the subjects that are new in it, and a third of the others, whose earlier cases it gives up."""
    subjects = np.unique(subjects, return_inverse=True)[1]
    for number, (earlier, later) in enumerate(zip(train, test, strict=True)):
        later &= ~np.isin(subjects, subjects[earlier]) | (subjects % BLOCKS == number % BLOCKS)
        earlier &= ~np.isin(subjects, subjects[later])
    kept = train.any(axis=1) & test.any(axis=1)
    return Splits(train[kept], test[kept])


def strata(dataset: Dataset) -> Array:
    """(cases,): the first target's class, or the band that its value is in."""
    truth = dataset.truth[0]
    if dataset.targets[0].is_number:
        return np.searchsorted(np.quantile(truth, np.arange(1, BANDS) / BANDS), truth)
    return truth.astype(int)


def without_testing_singletons(splits: Splits, dataset: Dataset) -> Splits:
    """A class's only case is always trained on: held out, it could only be got wrong."""
    lone = dataset.class_sizes() == 1
    test = splits.test & ~lone
    kept = test.any(axis=1)
    return Splits((splits.train | lone)[kept], test[kept]) if kept.any() else splits


def capped(splits: Splits) -> Splits:
    """Save time on a large table: keep only as many splits as test enough cases, and sample an oversized test set."""
    count = 1 + np.searchsorted(splits.test.sum(axis=1)[::-1].cumsum(), ENOUGH_TESTED)
    return sampled(Splits(splits.train[-count:], splits.test[-count:]))


def sampled(splits: Splits) -> Splits:
    """The same splits, with an even sample of their test cases if there are far more than enough."""
    kept = np.zeros(splits.test.shape[1], bool)
    kept[splits.tested[spaced(len(splits.tested), 3 * ENOUGH_TESTED)]] = True
    return Splits(splits.train, splits.test & kept)
