"""A comparison of one attribute with a value, such as `heat > 60`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute

TESTS = {"=": np.equal, "!=": np.not_equal, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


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
        """(cases,). False for an unknown fact. A blank can pass only = and !=."""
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
