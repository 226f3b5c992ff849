"""Tests on one fact, in the user's own names and in round numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.encoding.columns import BLANK, Attribute
from nnes.network import Array

if TYPE_CHECKING:
    from nnes.reasoning.expert import Expert

TESTS = {"=": np.equal, "!=": np.not_equal, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
THRESHOLDS = 24  # along a number
MOST_LABELS = 40  # of a category: the commonest
REPLIES = 5  # along a number


@dataclass(frozen=True)
class Condition:
    index: int
    attribute: Attribute
    test: str  # a key of TESTS
    fact: float

    @property
    def value(self) -> str | float:
        return self.attribute.value(self.fact)

    def holds(self, facts: Array) -> Array:
        """(cases,). Nothing holds of an unknown fact, and a blank is neither above nor below anything."""
        row = facts[self.index]
        if self.test in ("=", "!="):
            return TESTS[self.test](row, self.fact) & ~np.isnan(row)
        return TESTS[self.test](row, self.fact) & (row != blank_of(self.attribute))

    def as_dict(self) -> dict[str, Any]:
        return {"attribute": self.attribute.name, "test": self.test, "value": self.value}


def all_hold(conditions: Iterable[Condition], facts: Array) -> Array:
    return np.all([np.ones(facts.shape[1], bool), *(each.holds(facts) for each in conditions)], axis=0)


def blank_of(attribute: Attribute) -> float:
    return attribute.labels.index("") if "" in attribute.labels else BLANK


def rounded(expert: "Expert", index: int, numbers: Array) -> Array:
    """Numbers within the learned range, to the places that tell them apart, and no more than the cases had."""
    attribute, background = expert.attributes[index], expert.background
    apart = np.diff(background.bins.centres[background.bins.along(index)])
    fine = np.median(apart) / 2 if len(apart) else (attribute.high - attribute.low) / 20
    step = max(fine, background.arrays["steps"][index]) if fine > 0 else 1
    places = -math.floor(math.log10(step) + 1e-9)
    return np.array([round(number, places) + 0.0 for number in numbers.tolist()]).clip(attribute.low, attribute.high)


def landmarks(expert: "Expert", index: int, row: Array) -> Array:
    """Facts worth trying, from a sample `row` of an attribute's: its commonest labels, or round quantiles."""
    attribute = expert.attributes[index]
    if attribute.labels:
        counts = np.bincount(row.astype(int), minlength=len(attribute.labels))
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS]).astype(float)
    numbers = np.sort(np.append(row[row != BLANK], attribute.low))
    quantiles = numbers[np.arange(1, THRESHOLDS + 1) * len(numbers) // (THRESHOLDS + 1)]
    return np.append(np.unique(rounded(expert, index, quantiles)), [BLANK] * attribute.blank)


def conditions_on(expert: "Expert", index: int, row: Array) -> list[Condition]:
    """The conditions that a rule may set on an attribute, plainest first."""
    attribute, facts = expert.attributes[index], landmarks(expert, index, row).tolist()
    scale = [fact for fact in facts if fact != blank_of(attribute)]
    if attribute.is_number:
        tests = {"=": [BLANK] * attribute.blank, "<=": scale, ">": scale}
    else:
        inner = scale[1:-1] * attribute.ordered
        tests = {"=": facts, "<=": inner, ">=": inner, "!=": facts * (len(facts) > 2)}
    return [Condition(index, attribute, test, fact) for test, marks in tests.items() for fact in marks]


def replies_to(expert: "Expert", index: int, facts: Array) -> list[tuple[Condition, float]]:
    """Typical values of one of a case's facts (attributes, 1), each with the chance of a reply nearest to it."""
    attribute, background, others = expert.attributes[index], expert.background, facts.copy()
    others[index] = np.nan
    row = background.draw(others, 512)[index, 0]
    row = row[~np.isnan(row)]  # none are drawn of a fact that the network does not read
    if attribute.is_number and (filled := row != BLANK).any():
        marks = rounded(expert, index, np.quantile(row[filled], (np.arange(REPLIES) + 0.5) / REPLIES))
        row[filled] = marks[abs(row[filled] - marks[:, None]).argmin(axis=0)]
    replies, counts = np.unique(row, return_counts=True)
    likeliest = np.sort(np.argsort(-counts, kind="stable")[: MOST_LABELS // 4])
    return [(Condition(index, attribute, "=", replies[each]), counts[each] / len(row)) for each in likeliest]
