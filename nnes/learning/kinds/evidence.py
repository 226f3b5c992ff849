"""What a kind is given, to recognise a column and to fit it, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.learning.cases import Typed
from nnes.learning.datasets import build_dataset
from nnes.learning.screening import Parsed
from nnes.learning.splits import from_folds, strata, stratified_folds
from nnes.model.kinds.compound import Compound
from nnes.model.outputs import desired_outputs, to_beliefs
from nnes.model.targets import Target
from nnes.tables.table import Table
from nnes.threads import one_thread
from nnes.training.dataset import Dataset
from nnes.training.linear import train_linear

FOLDS = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column that a kind may take."""

    table: Table
    name: str
    parsed: Parsed  # as numbers or categories
    asked: str | None  # the type that the user gave it
    reason: str | None  # why it will be set aside if no kind takes it
    targets: Sequence[Typed]
    others: Sequence[Parsed]  # the other columns that might be learned from


@dataclass(frozen=True, eq=False)
class Evidence:
    """The training cases, apart from the column that is being fitted."""

    typed: Sequence[Typed]  # the numbers, the categories and the features fitted so far; then the targets
    individuals: Array  # (cases,): equal for the cases of one subject, or for copies. They count once for privacy
    groups: Array  # (cases,): equal for the cases that must be in one fold
    insisted: bool = False  # the column must not be set aside merely because it seems to tell nothing
    seed: int = 0
    named: tuple[str, ...] = ()  # the column's parts that written rules name, which must be among its features
    people: Sequence[str] = ()  # the subjects' names or codes, which a text may mention

    @cached_property
    def others(self) -> Dataset:
        """It may have no attributes."""
        return build_dataset(self.typed, self.individuals)

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.others.targets

    @property
    def truth(self) -> Array:
        return self.others.truth

    @cached_property
    def residuals(self) -> Array:
        """(outputs, cases): what a linear model of the other columns leaves unexplained, on held-out cases."""
        dataset = self.others
        if not dataset.attributes:
            desired = desired_outputs(dataset.targets, dataset.truth)
            return desired - desired.mean(axis=1, keepdims=True)
        # The folds are random whatever the groups: a group's own level is not something left to explain.
        folds = stratified_folds(strata(dataset), np.arange(len(dataset)), FOLDS, np.random.default_rng(self.seed))
        with one_thread():
            linear = train_linear(dataset, from_folds(folds))
        return desired_outputs(linear.targets, dataset.truth) - to_beliefs(linear.targets, linear.held_out.copy())


class Fitted(NamedTuple):
    column: Compound
    facts: Array  # (features, cases), to train on. Scores that were fitted to the targets must be out of fold
    notes: tuple[str, ...] = ()
