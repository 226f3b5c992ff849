"""How an expert came to be: its cases, its settings and how well it did. No answer's value depends on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from nnes.arrays import Array

if TYPE_CHECKING:
    from nnes.tables.table import Table


@dataclass(frozen=True, eq=False)
class Record:
    """Every field but `curves` is plain JSON data, and none reveals a case."""

    origin: str = ""  # the table's file name
    rows: int = 0
    columns: tuple[str, ...] = ()  # the table's, in order, with those set aside
    headerless: bool = False
    ignored: Mapping[str, str] = field(default_factory=dict)  # column to reason
    given: Mapping[str, Any] = field(default_factory=dict)  # the settings asked for; teaching asks for them again
    settings: Mapping[str, Any] = field(default_factory=dict)  # all of them, resolved
    held_out: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # scores, by target
    work: Mapping[str, Any] = field(default_factory=dict)  # seconds, GA evaluations, BP epochs and the like
    curves: Mapping[str, Array] = field(default_factory=dict)  # ga_best and ga_mean by generation, bp_error by epoch
    notes: tuple[str, ...] = ()
    # How `held_out` was held out: `by` "random", "group" or "time", and the `column` followed, if any. A test by time
    # that also kept subjects apart names their column as `group`. Empty where it was not recorded.
    validation: Mapping[str, str | None] = field(default_factory=dict)
    # What else the recipe asked of learning: `raises`, `lowers`, and the columns that only rules may read.
    guidance: Mapping[str, Any] = field(default_factory=dict)
    corrections: tuple[int, ...] = ()  # the positions of the cases that were taught by hand, and must be right


class Cases(Protocol):
    """The private part of an expert. A knowledge base fetches it only when it is asked for."""

    def table(self) -> "Table":
        """The cases as learned, with the columns set aside. Attributes and targets are floats or the labels' text."""

    def held_out(self) -> Mapping[str, Array]:
        """For each value target, a sample (2, cases) of desired values over their held-out answers."""

    def filled(self) -> Mapping[str, Array]:
        """For each attribute, the indices of the taught cases in which it was unknown, and so was filled in."""

    def beliefs(self) -> Mapping[str, Array]:
        """For each target, the network's held-out beliefs, by which new rules are scored. Empty for a large table."""


@dataclass(frozen=True, eq=False)
class CasesInMemory:
    rows: "Table"
    pairs: Mapping[str, Array]
    guessed: Mapping[str, Array] = field(default_factory=dict)
    believed: Mapping[str, Array] = field(default_factory=dict)

    def table(self) -> "Table":
        return self.rows

    def held_out(self) -> Mapping[str, Array]:
        return self.pairs

    def filled(self) -> Mapping[str, Array]:
        return self.guessed

    def beliefs(self) -> Mapping[str, Array]:
        return self.believed
