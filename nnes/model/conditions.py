"""A comparison of one attribute with a value, such as `heat > 60`. It prints itself in the syntax of rules."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute

TESTS: dict[str, np.ufunc] = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
WORD = re.compile(r"[\w.]+(-[\w.]+)*")  # what needs no quotes
KEYWORDS = ("and", "or", "not", "in", "blank")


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

    def __hash__(self) -> int:
        return hash((self.index, self.test, self.fact))  # the attribute may have many labels, and is slow to hash

    def __str__(self) -> str:
        value = value_text(self.value) if isinstance(self.value, str) else number_text(self.value)
        return f"{name_text(self.attribute.name)} {self.test} {value}"


def all_hold(conditions: Iterable[Condition], facts: Array) -> Array:
    return np.all([np.ones(facts.shape[1], bool), *(each.holds(facts) for each in conditions)], axis=0)


def blank_of(attribute: Attribute) -> float:
    return attribute.labels.index("") if "" in attribute.labels else BLANK


def name_text(name: str) -> str:
    return name if _is_word(name) and not name[0].isdigit() and name[0] != "." else _quoted(name, "`")


def value_text(label: str) -> str:
    return label if _is_word(label) else _quoted(label, '"')


def number_text(number: float) -> str:
    """With a decimal point, and with every digit that is needed to read the same number back."""
    return repr(float(number)).removesuffix(".0")


def _is_word(text: str) -> bool:
    return bool(WORD.fullmatch(text)) and text.lower() not in KEYWORDS


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote
