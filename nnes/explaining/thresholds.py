"""Round numbers and common labels, for conditions that a person can read."""

import math

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition, blank_of
from nnes.model.model import Model

THRESHOLDS = 24  # tried for a number
MOST_LABELS = 40  # tried for a category


def rounded(expert: Model, index: int, numbers: Array) -> Array:
    """Round to about half the spacing of the bins, but no finer than the cases were; and clip to the learned range."""
    attribute, background = expert.features[index], expert.background
    apart = np.diff(background.bins.centres[background.bins.along(index)])
    fine = np.median(apart) / 2 if len(apart) else (attribute.high - attribute.low) / 20
    step = max(fine, background.arrays["steps"][index]) if fine > 0 else 1
    places = -math.floor(math.log10(step) + 1e-9)
    return np.array([round(number, places) + 0.0 for number in numbers.tolist()]).clip(attribute.low, attribute.high)


def candidate_values(expert: Model, index: int, row: Array) -> Array:
    """From a sample `row` of one attribute's facts: the commonest labels, or rounded quantiles."""
    attribute = expert.features[index]
    if attribute.labels:
        counts = np.bincount(row.astype(int), minlength=len(attribute.labels))
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS]).astype(float)
    numbers = np.sort(np.append(row[row != BLANK], attribute.low))
    quantiles = numbers[np.arange(1, THRESHOLDS + 1) * len(numbers) // (THRESHOLDS + 1)]
    return np.append(np.unique(rounded(expert, index, quantiles)), [BLANK] * attribute.blank)


def conditions_on(expert: Model, index: int, row: Array) -> list[Condition]:
    """The conditions that a rule may set on an attribute, simplest first."""
    attribute, facts = expert.features[index], candidate_values(expert, index, row).tolist()
    scale = [fact for fact in facts if fact != blank_of(attribute)]
    if attribute.is_number:
        tests = {"=": [BLANK] * attribute.blank, "<=": scale, ">": scale}
    else:
        inner = scale[1:-1] * attribute.ordered
        tests = {"=": facts, "<=": inner, ">=": inner, "!=": facts * (len(facts) > 2)}
    return [Condition(index, attribute, test, fact) for test, values in tests.items() for fact in values]
