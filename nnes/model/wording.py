"""A recipe's wording for one column: its question, unit, meanings and advice. It does not affect training."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Wording:
    question: str = ""
    unit: str = ""
    cost: float = 1.0  # of finding the fact out, relative to the others
    meanings: Mapping[str, str] = field(default_factory=dict)  # by value or class
    advice: Mapping[str, str] = field(default_factory=dict)  # by class
