"""Conjunctions of conditions, such as `bmi > 30 and smoker = yes`, tested together as a network's 0/1 inputs."""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import LARGEST
from nnes.model.conditions import Condition, blank_of

Conjunction = tuple[Condition, ...]


class ConjunctionTests:
    """Each condition as a range that a known fact must be in, or out of, so that a few array operations test all."""

    def __init__(self, conjunctions: Sequence[Conjunction]) -> None:
        conditions = list(dict.fromkeys(each for conjunction in conjunctions for each in conjunction))
        place = {each: index for index, each in enumerate(conditions)}
        longest = max(map(len, conjunctions))
        self.sources = np.array([each.index for each in conditions])  # (conditions,): the attribute of each
        self.low, self.high = np.transpose([_range(each) for each in conditions])[..., None]  # (conditions, 1)
        self.negated = np.array([[each.test == "!="] for each in conditions])
        # (longest, conjunctions): each one's conditions. A short conjunction repeats its own.
        self.parts = np.transpose([[place[each] for each in (own * longest)[:longest]] for own in conjunctions])

    def __call__(self, facts: Array) -> Array:
        """Whether each holds (conjunctions, cases), from the facts of `sources` (conditions, cases)."""
        passed = (facts >= self.low) & (facts <= self.high)
        passed ^= self.negated
        return np.logical_and.reduce(passed.take(self.parts, 0))


def _range(condition: Condition) -> tuple[float, float]:
    fact, top = condition.fact, min(blank_of(condition.attribute) - 1, LARGEST)  # a blank passes no inequality
    ranges = {"<=": (-LARGEST, fact), ">": (float(np.nextafter(fact, np.inf)), top), ">=": (fact, top)}
    return (fact, fact) if condition.test in ("=", "!=") else ranges[condition.test]


def as_text(conjunction: Conjunction) -> str:
    """In the user's words: `bmi > 30 and smoker = yes`."""
    return " and ".join(
        f"{each.attribute.name} {each.test} {each.attribute.spell(each.fact) or '(blank)'}" for each in conjunction
    )
