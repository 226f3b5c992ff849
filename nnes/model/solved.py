"""An expert's stored cases as numbers, for the reasons that cite them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.cells import spell
from nnes.model.columns import Attribute, Target
from nnes.model.facts import read_facts
from nnes.tables.table import Table


@dataclass(frozen=True, eq=False)
class SolvedCases:
    table: Table
    facts: Array  # (attributes, cases)
    truth: Array  # (targets, cases)
    set_aside: tuple[str, ...]

    @classmethod
    def of(
        cls, table: Table, attributes: Sequence[Attribute], targets: Sequence[Target], ignored: Collection[str]
    ) -> "SolvedCases":
        facts, truth = (read_facts(table, columns) for columns in (attributes, targets))
        return cls(table, facts, truth, tuple(name for name in table.names if name in ignored))

    def __len__(self) -> int:
        return self.table.rows

    def sample(self, most: int) -> Array:
        """The facts of some of the cases, in a random order that is the same every time."""
        return self.facts[:, np.random.default_rng(0).choice(len(self), min(len(self), most), replace=False)]

    def notes(self, case: int) -> dict[str, str]:
        """A case's cells in the columns that were set aside, such as its id."""
        return {name: text for name in self._remarks if (text := spell(self.table.column(name)[case]))}

    @cached_property
    def _remarks(self) -> list[str]:
        return [name for name in self.set_aside if self.table.column(name).n_unique() > 1]
