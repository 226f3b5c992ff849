"""An expert's stored cases as numbers, for the reasons that cite them."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.cells import spell
from nnes.model.columns import Attribute
from nnes.model.facts import read_facts
from nnes.model.imputation import with_gaps_imputed
from nnes.model.targets import Target
from nnes.tables.table import Table


class SolvedCases:
    def __init__(
        self, table: Table, attributes: Sequence[Attribute], targets: Sequence[Target], ignored: Collection[str]
    ) -> None:
        self.table, self._ignored = table, ignored
        self.given = read_facts(table, attributes)  # (attributes, cases), unknown where a rare blank was left
        self.truth = read_facts(table, targets)  # (targets, cases)
        self.facts = self.given.copy()  # only what was learned from is imputed: a rule must not fire on a guess
        learned = [index for index, each in enumerate(attributes) if each.origin == "cases"]
        if learned:
            own = [attributes[index] for index in learned]
            self.facts[learned] = with_gaps_imputed(own, self.given[learned], targets, self.truth)

    def __len__(self) -> int:
        return self.table.rows

    def sample(self, most: int) -> Array:
        """The facts of some of the cases, in a random order that is the same every time."""
        return self.facts[:, np.random.default_rng(0).choice(len(self), min(len(self), most), replace=False)]

    def notes(self, case: int) -> dict[str, str]:
        """A case's cells in the columns that were set aside, such as its id."""
        return {name: text for name in self._note_columns if (text := spell(self.table.column(name)[case]))}

    @cached_property
    def _note_columns(self) -> list[str]:
        return [name for name in self.table.names if name in self._ignored and self.table.column(name).n_unique() > 1]
