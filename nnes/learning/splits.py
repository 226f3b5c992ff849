"""Which cases to hold out, so that a held-out figure says how new cases will fare."""

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array, fingerprints, spaced
from nnes.errors import TableError, UsageError
from nnes.learning.preparation import Prepared
from nnes.learning.roles import column_named
from nnes.recipes.settings import Settings
from nnes.tables.columns import Categories, sort_keys, type_column
from nnes.training.dataset import Dataset, Splits
from nnes.training.truth_tables import PATTERNS_PER_CLASS

BANDS = 5  # of a value, to stratify by
FEW_COMBINATIONS = 50
ENOUGH_TESTED = 4000  # held-out cases; more would hardly change a figure


def choose_splits(prepared: Prepared, settings: Settings, count: int, rng: Generator) -> Splits:
    """Stratified folds that keep groups, subjects and copies together, or a time-series split of ordered rows."""
    table, dataset = prepared.table, prepared.dataset
    if settings.group and settings.order_by:
        raise UsageError("Give `group=` or `order_by=`, not both: a group that spans dates cannot satisfy each.")
    if settings.order_by:
        return later_blocks(sort_keys(table, column_named(table, settings.order_by)), count, settings.order_by)
    groups = copies(dataset, rng)
    if settings.group:
        column = type_column(table, column_named(table, settings.group), "category")
        assert isinstance(column, Categories)
        groups = column.codes
        if (groups == groups[0]).all():
            raise TableError(f"Every row has the same {column.name}, so there is no group to hold out.")
    elif dataset.subjects is not None:
        groups = _subjects_or_copies(dataset.subjects, groups)
    return from_folds(stratified_folds(strata(dataset), groups, count, rng))


def from_folds(folds: Array) -> Splits:
    """Each fold in turn is held out. `folds` (cases,) numbers them."""
    test = folds == np.unique(folds)[:, None]
    return Splits(~test, test)


def stratified_folds(strata: Array, groups: Array, count: int, rng: Generator) -> Array:
    """(cases,): each one's fold. Groups are assigned round-robin, stratum by stratum and largest first."""
    _, first, group_of, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    folds = np.empty(len(first), int)
    folds[np.lexsort((rng.random(len(first)), -sizes, strata[first]))] = np.arange(len(first)) % count
    return folds[group_of]


def later_blocks(keys: Array, count: int, name: str) -> Splits:
    """The later half in blocks, each tested after training on all that came before it. Equal keys stay together."""
    if np.isnan(keys).any():
        raise TableError(f"{name} is blank in {np.isnan(keys).sum():,} rows, so they have no place in the order.")
    starts = np.unique(np.sort(keys)[(len(keys) * (1 + np.arange(count) / count) / 2).astype(int)])
    starts = starts[starts > keys.min()] if starts[-1] > keys.min() else np.unique(keys)[1:2]
    if not len(starts):
        raise TableError(f"Every row has the same {name}, so there are no later rows to test on.")
    blocks, numbers = np.searchsorted(starts, keys, side="right"), np.arange(1, len(starts) + 1)[:, None]
    return Splits(blocks < numbers, blocks == numbers)


def strata(dataset: Dataset) -> Array:
    """(cases,): the first target's class, or the band that its value is in."""
    truth = dataset.truth[0]
    if dataset.targets[0].is_number:
        return np.searchsorted(np.quantile(truth, np.arange(1, BANDS) / BANDS), truth)
    return truth.astype(int)


def copies(dataset: Dataset, rng: Generator) -> Array:
    """(cases,): equal for cases with the same facts.

    Where the attributes allow only a few combinations, or each class has only a pattern or two, equal facts are to be
    expected, in new cases too. Such cases are not copies, and each gets a number of its own.
    """
    hashes = fingerprints(dataset.facts)
    distinct = len(np.unique(hashes))
    if distinct >= FEW_COMBINATIONS:
        return hashes
    possible = len(np.unique(fingerprints(rng.permuted(dataset.facts, axis=1))))
    natural = possible < 2 * distinct or distinct < PATTERNS_PER_CLASS * len(np.unique(strata(dataset)))
    return np.arange(len(dataset)) if natural else hashes


def _subjects_or_copies(subjects: Array, copies: Array) -> Array:
    """(cases,): equal for the cases of one subject. A subject's only case goes with its copies instead."""
    _, first, copy_of = np.unique(copies, return_index=True, return_inverse=True)
    return np.where(np.bincount(subjects)[subjects] > 1, subjects, subjects[first[copy_of]])


def without_testing_singletons(splits: Splits, dataset: Dataset) -> Splits:
    """A class's only case is always trained on: held out, it could only be got wrong."""
    lone = dataset.class_sizes() == 1
    test = splits.test & ~lone
    kept = test.any(axis=1)
    return Splits((splits.train | lone)[kept], test[kept]) if kept.any() else splits


def capped(splits: Splits) -> Splits:
    """Save time on a large table: keep only as many splits as test enough cases, and sample an oversized test set."""
    count = 1 + np.searchsorted(splits.test.sum(axis=1)[::-1].cumsum(), ENOUGH_TESTED)
    test, tested = splits.test[-count:], np.flatnonzero(splits.test[-count:].any(axis=0))
    sampled = np.zeros(test.shape[1], bool)
    sampled[tested[spaced(len(tested), 3 * ENOUGH_TESTED)]] = True
    return Splits(splits.train[-count:], test & sampled)
