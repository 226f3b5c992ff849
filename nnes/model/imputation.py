"""Hot-deck imputation of the few gaps in solved cases: each is copied from the nearest case that has the fact."""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Column

DONORS = 1_000  # cases, evenly spread, among which the nearest is sought
MOST_FEATURES = 300  # evenly spread over a wide table
MOST_LABELS = 12  # of one category, the commonest
PREDICTORS = 8  # the features that are most correlated with the column
FEW_GAPS = 2  # a case with more is matched without its answer, which would otherwise leak into its facts
BATCH = 512  # gaps at a time


def with_gaps_imputed(attributes: Sequence[Column], facts: Array, targets: Sequence[Column], truth: Array) -> Array:
    """Facts (attributes, cases) with nothing unknown. The same array, if nothing was."""
    gaps = np.isnan(facts)
    if not gaps.any():
        return facts
    spread = range(0, len(attributes), len(attributes) // MOST_FEATURES + 1)
    answers = [_features(column, row) for column, row in zip(targets, truth, strict=True)]
    features = np.vstack([*answers, *(_features(attributes[index], facts[index]) for index in spread)])
    usable = features.copy()
    usable[: sum(map(len, answers)), gaps.sum(axis=0) > FEW_GAPS] = np.nan
    filled = facts.copy()
    for index in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)).tolist():
        known, wanting = np.flatnonzero(~gaps[index]), np.flatnonzero(gaps[index])
        donors = known[:: len(known) // DONORS + 1]
        theirs = np.nan_to_num(features[:, donors])
        weights = _relevance(theirs, _features(attributes[index], facts[index, donors]))
        weights[np.isnan(usable[:, wanting]).all(axis=1)] = 0  # the column's own features, among others
        chosen = np.argsort(-weights, kind="stable")[:PREDICTORS]
        for batch in np.split(wanting, range(BATCH, len(wanting), BATCH)):
            nearest = _nearest(usable[np.ix_(chosen, batch)], theirs[chosen], weights[chosen])
            filled[index, batch] = facts[index, donors[nearest]]
    return filled


def _features(column: Column, row: Array) -> Array:
    """(features, cases): a number, or a flag for each common label, standardised. NaN where unknown or blank."""
    known = np.isfinite(row)
    if not known.any():
        return np.empty((0, len(row)), np.float32)
    if column.labels:
        codes, counts = np.unique(row[known], return_counts=True)
        raw = (row == codes[np.argsort(-counts, kind="stable")[:MOST_LABELS], None]).astype(float)
    else:
        raw = row[None]
    centre, scale = raw[:, known].mean(axis=1, keepdims=True), raw[:, known].std(axis=1, keepdims=True)
    return np.where(known, (raw - centre) / np.where(scale > 0, scale, 1), np.nan).astype(np.float32)


def _relevance(features: Array, wanted: Array) -> Array:
    """(features,): each one's largest squared correlation with those of the wanted column."""
    return np.square(features @ np.nan_to_num(wanted).T / features.shape[1]).max(axis=1, initial=0)


def _nearest(cases: Array, donors: Array, weights: Array) -> Array:
    """(cases,): the nearest donor by weighted squared distance, in the features that each case has."""
    distances = np.tensordot(weights, np.nan_to_num(np.square(cases[:, :, None] - donors[:, None, :])), 1)
    return (distances + 1e-9 * np.random.default_rng(0).random(distances.shape)).argmin(axis=1)  # ties at random
