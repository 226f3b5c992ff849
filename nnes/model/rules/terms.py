"""The numeric expressions of formulas and comparisons. Each prints itself as it could have been written."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from nnes.arrays import Array
from nnes.cells import parse_number
from nnes.model.columns import BLANK, Attribute
from nnes.model.conditions import name_text, number_text

OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "min": lambda *numbers: reduce(np.minimum, numbers),
    "max": lambda *numbers: reduce(np.maximum, numbers),
}
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3, "^": 4}


@dataclass(frozen=True)
class Number:
    value: float

    def __str__(self) -> str:
        return number_text(self.value)


@dataclass(frozen=True)
class Fact:
    """A number, or a category whose labels are all numbers."""

    index: int
    attribute: Attribute

    @cached_property
    def numbers(self) -> Array:
        """The number that each label spells, and then NaN for an unknown fact."""
        return np.array([*map(parse_number, self.attribute.labels), None], float)

    def __str__(self) -> str:
        return name_text(self.attribute.name)


@dataclass(frozen=True)
class Formula:
    name: str

    def __str__(self) -> str:
        return name_text(self.name)


@dataclass(frozen=True)
class Operation:
    sign: str  # a key of OPERATIONS
    operands: tuple["Term", ...]

    def __str__(self) -> str:
        if self.sign not in PRECEDENCE:
            return f"{self.sign}({', '.join(map(str, self.operands))})"
        own = PRECEDENCE[self.sign]
        last = _bracketed(self.operands[-1], own + 1)
        if self.sign == "negative":
            return f"-{last}"
        return f"{_bracketed(self.operands[0], own + (self.sign == '^'))} {self.sign} {last}"


Term = Number | Fact | Formula | Operation


def _bracketed(term: Term, least: int) -> str:
    sign = term.sign if isinstance(term, Operation) else "negative" if str(term).startswith("-") else ""
    return f"({term})" if PRECEDENCE.get(sign, least) < least else str(term)


def compute(term: Term, facts: Array, formulas: Mapping[str, Array]) -> Array:
    """(cases,), from facts (attributes, cases). NaN where a part is unknown or blank; infinite on dividing by zero."""
    match term:
        case Number():
            return np.full(facts.shape[1], term.value)
        case Formula():
            return formulas[term.name]
        case Fact():
            row = facts[term.index]
            if term.attribute.labels:
                return term.numbers[np.where(np.isnan(row), -1, row).astype(np.intp)]
            return np.where(row == BLANK, np.nan, row)
    with np.errstate(all="ignore"):
        return OPERATIONS[term.sign](*(compute(each, facts, formulas) for each in term.operands))


def references(*terms: Term) -> Iterator[Fact | Formula]:
    """The facts and formulas that some terms name."""
    for term in terms:
        if isinstance(term, Operation):
            yield from references(*term.operands)
        elif not isinstance(term, Number):
            yield term
