"""Round numbers and common labels, for conditions that a person can read."""

import math

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition, blank_of
from nnes.model.model import Model

THRESHOLDS = 24  # along a number
MOST_LABELS = 40  # of a category: the commonest


def rounded(expert: Model, index: int, numbers: Array) -> Array:
    """Numbers within the learned range, to the places that tell them apart, and no more than the cases had."""
    attribute, background = expert.attributes[index], expert.background
    apart = np.diff(background.bins.centres[background.bins.along(index)])
    fine = np.median(apart) / 2 if len(apart) else (attribute.high - attribute.low) / 20
    step = max(fine, background.arrays["steps"][index]) if fine > 0 else 1
    places = -math.floor(math.log10(step) + 1e-9)
    return np.array([round(number, places) + 0.0 for number in numbers.tolist()]).clip(attribute.low, attribute.high)


def landmarks(expert: Model, index: int, row: Array) -> Array:
    """Facts worth trying, from a sample `row` of an attribute's: its commonest labels, or round quantiles."""
    attribute = expert.attributes[index]
    if attribute.labels:
        counts = np.bincount(row.astype(int), minlength=len(attribute.labels))
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS]).astype(float)
    numbers = np.sort(np.append(row[row != BLANK], attribute.low))
    quantiles = numbers[np.arange(1, THRESHOLDS + 1) * len(numbers) // (THRESHOLDS + 1)]
    return np.append(np.unique(rounded(expert, index, quantiles)), [BLANK] * attribute.blank)


def conditions_on(expert: Model, index: int, row: Array) -> list[Condition]:
    """The conditions that a rule may set on an attribute, plainest first."""
    attribute, facts = expert.attributes[index], landmarks(expert, index, row).tolist()
    scale = [fact for fact in facts if fact != blank_of(attribute)]
    if attribute.is_number:
        tests = {"=": [BLANK] * attribute.blank, "<=": scale, ">": scale}
    else:
        inner = scale[1:-1] * attribute.ordered
        tests = {"=": facts, "<=": inner, ">=": inner, "!=": facts * (len(facts) > 2)}
    return [Condition(index, attribute, test, fact) for test, marks in tests.items() for fact in marks]
