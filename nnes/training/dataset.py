"""What a training driver is given, and what it hands back."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.errors import TrainingError
from nnes.model.columns import Attribute
from nnes.model.inputs import Encoding
from nnes.model.network import Network
from nnes.model.targets import Target
from nnes.progress import Progress, silent
from nnes.training.individuals import distinct_cases

MAX_WEIGHT = 1e5  # a larger weight means that training has diverged


@dataclass(frozen=True, eq=False)
class Splits:
    """Which cases each split trains and tests on. No case is tested twice."""

    train: Array  # bool (splits, cases)
    test: Array

    def __len__(self) -> int:
        return len(self.train)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        """The indices of each split's training and test cases."""
        return zip(map(np.flatnonzero, self.train), map(np.flatnonzero, self.test), strict=True)

    @cached_property
    def tested(self) -> Array:
        return np.flatnonzero(self.test.any(axis=0))


class Monotone(NamedTuple):
    """More of an attribute never lowers (`sign` 1), or never raises (-1), a value or the chance of one class."""

    attribute: int  # for a category, "more" is a later label
    target: int
    label: int | None  # None for a value
    sign: int


@dataclass(frozen=True, eq=False)
class Dataset:
    """Solved cases as numbers. Nothing in them is unknown."""

    attributes: tuple[Attribute, ...]
    targets: tuple[Target, ...]
    facts: Array  # (attributes, cases)
    truth: Array  # (targets, cases): values, and indices of labels
    subjects: Array | None = None  # (cases,): equal for the cases of one subject, where a column names them
    monotone: tuple[Monotone, ...] = ()

    def __len__(self) -> int:
        return self.facts.shape[1]

    def take(self, cases: Array) -> "Dataset":
        subjects = None if self.subjects is None else self.subjects[cases]
        return replace(self, facts=self.facts[:, cases], truth=self.truth[:, cases], subjects=subjects)

    @cached_property
    def individuals(self) -> Array:
        """(cases,): equal for the cases of one subject, or else for the copies of one case."""
        if self.subjects is not None:
            return self.subjects
        is_number = np.array([column.is_number for column in (*self.attributes, *self.targets)])
        return distinct_cases(self.facts, self.truth, is_number)

    def class_sizes(self) -> Array:
        """(cases,): the size of each case's class: with several targets, the smallest; with only values, all."""
        sizes = np.full(len(self), len(self))
        for target, truth in zip(self.targets, self.truth, strict=True):
            if target.labels:
                codes = truth.astype(int)
                sizes = np.minimum(sizes, np.bincount(codes)[codes])
        return sizes


@dataclass(frozen=True, eq=False)
class Run:
    """How training is run. Only the seed and the deadline affect its result."""

    seed: int = 0
    deadline: float = float("inf")  # on time.time(), which workers elsewhere share
    progress: Progress = silent
    executor: Executor | None = None  # for independent runs


@dataclass(frozen=True, eq=False)
class Trained:
    encoding: Encoding
    targets: tuple[Target, ...]  # with the centre and scale that the network learned them in
    network: Network
    held_out: Array  # (outputs, tested cases), each from networks that did not train on it
    curves: Mapping[str, Array] = field(default_factory=dict)
    work: Mapping[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # those that the driver worked out from the table


def refuse_divergence(weights: Array) -> None:
    if not abs(weights).max() < MAX_WEIGHT:
        raise TrainingError("Training diverged: the weights grew without bound. Try a smaller learning_rate.")
