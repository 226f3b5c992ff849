"""Rank a wide table's attributes by how much each, taken alone, tells about the targets."""

import numpy as np

from nnes.arrays import Array, spaced
from nnes.training.dataset import Splits
from nnes.training.examples import Examples

MOST_NUMBERS = 10_000_000  # cases times inputs, to measure the correlations on
FEWEST_CASES = 1000


def attribute_ranks(examples: Examples, splits: Splits) -> Array:
    """(splits, attributes): 0 for the most telling, on each split's training cases alone."""
    most = max(FEWEST_CASES, MOST_NUMBERS // examples.encoding.size)
    scores = np.zeros((len(splits), len(examples.facts)))
    for own, (train, _) in zip(scores, splits, strict=True):
        inputs, desired = examples.take(train[spaced(len(train), most)])
        squared_correlations = (_unit_rows(inputs[:-1]) @ _unit_rows(desired).T) ** 2
        np.maximum.at(own, examples.encoding.sources, squared_correlations.sum(axis=1))
    return np.argsort(-scores, kind="stable").argsort()


def _unit_rows(rows: Array) -> Array:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-3)  # a constant row stays near zero
