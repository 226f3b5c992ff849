"""The full answers to many single cases. They are judged as one batch, since a NumPy call costs more than a case."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.cautions import cautions, unfamiliar_cases
from nnes.model.inference import Inference
from nnes.model.model import Model
from nnes.model.outputs import Verdicts
from nnes.model.rules.trace import Trace

BATCH = 1000  # cases, whose rules' truth values are held at a time


class Case(NamedTuple):
    facts: Array  # (features, 1)
    cells: Mapping[str, str]  # the text that was given for each compound column


def inferences(expert: Model, cases: Sequence[Case]) -> Iterator[Inference]:
    """What each case would give by itself, to within float32's rounding."""
    for start in range(0, len(cases), BATCH):
        batch = _Batch(expert, cases[start : start + BATCH])
        yield from (_Member(batch, index) for index in range(len(batch.cases)))


class _Batch:
    def __init__(self, expert: Model, cases: Sequence[Case]) -> None:
        self.expert, self.cases, self.facts = expert, cases, np.hstack([each.facts for each in cases])
        self.verdicts = expert.judge(self.facts)
        self.unfamiliar = unfamiliar_cases(expert, self.facts, self.verdicts)
        self.found = expert.rule_engine.circuit.evaluate(self.facts) if expert.rule_engine else None
        self.cautions = [list[str]() for _ in cases]
        for indices, note in cautions(expert, self.facts, self.verdicts, self.unfamiliar):
            for index in indices.tolist():
                self.cautions[index].append(note)

    def trace(self, index: int) -> Trace | None:
        engine = self.expert.rule_engine
        return Trace(engine, self.found, self.verdicts, index) if engine and self.found else None


class _Member(Inference):
    """It takes from its batch all that an `Inference` would work out."""

    def __init__(self, batch: _Batch, index: int) -> None:
        self.expert, self.aside, (self.facts, self.cells) = batch.expert, (), batch.cases[index]
        self.verdicts = [_OneVerdict(each, index) for each in batch.verdicts]
        self.unfamiliar, self.cautions = batch.unfamiliar.item(index), batch.cautions[index]
        self.trace = batch.trace(index)


class _OneVerdict(Verdicts):
    def __init__(self, verdicts: Verdicts, index: int) -> None:
        own = slice(index, index + 1)
        super().__init__(verdicts.target, verdicts.beliefs[:, own])
        self.answered = verdicts.answered[own]
        if verdicts.intervals is None:
            self.codes, self.intervals = verdicts.codes[own], None
        else:
            self.values, self.intervals = verdicts.values[own], verdicts.intervals[own]

    @property
    def is_answered(self) -> bool:
        return bool(self.answered[0])
