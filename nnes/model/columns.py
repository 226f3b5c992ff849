"""What an expert knows about its attributes and targets.

Facts are passed as float64 arrays (attributes, cases): a number as itself, a category as the index of its label.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels, is_gap, spell, spell_number
from nnes.errors import FactError, choices
from nnes.tables.notation import Notation

UNKNOWN = math.nan
BLANK = math.inf  # a number left blank, where the cases had enough blanks; a category's blank is the label ""
LARGEST = 1e30  # networks compute in float32
NUMBERS = (float, int)
ANY_VALUE = "(any value)"  # the only label of an attribute whose real labels an export withheld


def plain(number: float, digits: int = 6) -> str:
    """A number as a person writes it: no more digits than matter, and no exponent unless it is extreme."""
    return f"{number:.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:.{digits}g}"


@dataclass(frozen=True)
class Column:
    name: str
    labels: tuple[str, ...] = ()  # none for a number
    low: float = 0.0  # the learned range of a number
    high: float = 0.0
    notation: Notation = field(default_factory=Notation)  # how the cases' numbers were written
    also: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)  # other spellings, each with its label

    @property
    def is_number(self) -> bool:
        return not self.labels

    @cached_property
    def finder(self) -> Labels:
        return Labels(self.labels, self.also)

    def spell(self, fact: float) -> str:
        """A known fact in the user's words, which `parse` reads back."""
        if self.labels:
            return self.labels[int(fact)]
        text = "" if fact == BLANK else plain(fact, 10)
        return text.replace(".", self.notation.decimal)

    def value(self, fact: float) -> str | float:
        """A known fact as `ask` takes it: a label, a number, or "" for a blank."""
        return float(fact) if self.is_number and fact != BLANK else self.spell(fact)

    @property
    def gap(self) -> float:
        """The fact that a number's empty cell stands for."""
        return UNKNOWN

    def parse(self, given: Any) -> float:
        """A typed or Python value as a fact. None and NaN are unknown."""
        if not self.labels and isinstance(given, NUMBERS) and -LARGEST <= given <= LARGEST:
            return self._meant(given)
        if given is None or (isinstance(given, float | np.floating) and given != given):
            return UNKNOWN
        text = given if isinstance(given, str) else spell(given) if self.labels else spell_number(given)
        return self._parse_label(text) if self.labels else self._parse_number(text)

    def _parse_label(self, text: str) -> float:
        code = self.finder.find(text)
        if code is not None:
            return code
        if is_gap(text):
            return UNKNOWN
        raise FactError(f"{self.name} has no value '{text}'. {choices(text, self.labels)}")

    def _parse_number(self, text: str) -> float:
        try:
            number = self.notation.read(text, self.notation.decimal)
        except ValueError as error:
            span = f"{plain(self.low)} to {plain(self.high)}"
            raise FactError(f"{self.name} needs a number, such as {span}. '{text}' {error}.") from None
        if number is None:
            return self.gap
        if abs(number) > LARGEST and number not in self.notation.stand_ins:
            raise FactError(f"{self.name}={text} is too large: numbers go up to {LARGEST:g}.")
        return self._meant(number)

    def meant(self, numbers: Array) -> Array:
        """Numbers as facts: a stand-in is a gap, and 12 is 12% where the cases had percentages of about that size."""
        if self.takes_numbers_as_given:
            return numbers
        divisor = self.notation.divisor
        beyond_doubt = max(1, self.high * (2 if divisor == 100 else 20))
        scaled = np.where(numbers > beyond_doubt, numbers / divisor, numbers)
        return np.where(np.isin(numbers, self.notation.stand_ins), self.gap, scaled)

    @cached_property
    def takes_numbers_as_given(self) -> bool:
        return self.notation.divisor == 1 and not self.notation.stand_ins

    def _meant(self, number: float) -> float:
        return number if self.takes_numbers_as_given else self.meant(np.array([number], float)).item()


def named(columns: Iterable[Column], facts: Iterable[float]) -> dict[str, Any]:
    """The values of one case's known facts, by column."""
    return {column.name: column.value(fact) for column, fact in zip(columns, facts, strict=True) if fact == fact}


class _AnyLabel(Labels):
    """Matches every value to the label ANY_VALUE. A gap matches only if the attribute had blanks."""

    def __init__(self, blank: bool) -> None:
        super().__init__([ANY_VALUE])
        self._blank = blank

    def find(self, text: str) -> int | None:
        return None if is_gap(text) and not self._blank else 0


@dataclass(frozen=True)
class Attribute(Column):
    blank: bool = False  # the cases had enough blanks to learn from, so blank is one of its values
    typical: float = 0.0  # the input for a blank number; a separate input flags the blank
    ordered: bool = False  # its labels run from least to most
    # A declared fact is in no table, and only rules read it. A formula is computed from other facts, and never given.
    origin: Literal["cases", "declared", "formula"] = "cases"

    @property
    def kind(self) -> str:
        return "number" if self.is_number else "category"

    @property
    def gap(self) -> float:
        return BLANK if self.blank else UNKNOWN

    @cached_property
    def finder(self) -> Labels:
        return _AnyLabel(self.blank) if self.labels == (ANY_VALUE,) else Labels(self.labels, self.also)


def withheld(attribute: Attribute) -> Attribute:
    """The attribute without its labels, for an export whose network does not read it. It accepts any value."""
    return Attribute(attribute.name, (ANY_VALUE,), blank=attribute.blank)


def is_withheld(column: Column) -> bool:
    return isinstance(column, Attribute) and column.labels == (ANY_VALUE,)
