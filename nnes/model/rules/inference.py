"""The inference step of an expert that has rules: formulas, then the network, then the rules."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute
from nnes.model.engine import Engine
from nnes.model.outputs import Verdicts, interpret, spans
from nnes.model.rules.circuit import Circuit, Evaluation, formula_values
from nnes.model.rules.provisos import Remarks, Standing
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.rulings import RuledVerdicts, Ruling, TargetRules


class RuleEngine:
    def __init__(self, book: Rulebook, engine: Engine, has_network: bool) -> None:
        self.book, self.engine, self.has_network, self.circuit = book, engine, has_network, Circuit(book)
        self.per_target = [TargetRules(self.circuit, target) for target in book.targets]

    def believe(self, facts: Array, rulings: list[Ruling] | None = None) -> Array:
        """Beliefs (outputs, cases), from facts in which all that the network reads is known. They may be `marked`."""
        return self._applied(rulings or self.rulings(facts), self.engine.believe(with_formulas(self.book, facts)))

    def judge(self, facts: Array, moments: tuple[Array, Array | None] | None) -> list[Verdicts]:
        """`moments` are the beliefs' mean and variance over the unknown facts, where any had to be averaged over."""
        rulings = self.rulings(facts)
        verdicts = interpret(self.book.targets, *(moments or (self.believe(facts, rulings), None)))
        return [RuledVerdicts(*pair, self.has_network) for pair in zip(verdicts, rulings, strict=True)]

    def rulings(self, facts: Array) -> list[Ruling]:
        """One for each target."""
        chunks = [[rules.ruling(found) for rules in self.per_target] for _, found in self.circuit.evaluations(facts)]
        parts: list[Any] = list(zip(*chunks, strict=True))
        return [each[0].joined(each) for each in parts] if len(chunks) > 1 else chunks[0]

    def remarks(self, facts: Array, verdicts: Sequence[Verdicts]) -> dict[str, Remarks]:
        """By target: each case's proviso, and why it has no answer."""
        remarks = {each.name: Remarks(*np.empty((2, facts.shape[1]), object)) for each in self.book.targets}
        for cases, found in self.circuit.evaluations(facts):
            for name, standing in self.standings(found, verdicts, cases).items():
                remarks[name].provisos[cases], remarks[name].refusals[cases] = standing.provisos, standing.refusals
        return remarks

    def standings(self, found: Evaluation, verdicts: Sequence[Verdicts], cases: slice) -> dict[str, Standing]:
        """By target. `found` is about some `cases` of the verdicts."""
        return {
            rules.target.name: Standing(self.circuit, rules, found, cast(RuledVerdicts, verdict), cases)
            for rules, verdict in zip(self.per_target, verdicts, strict=True)
        }

    def _applied(self, rulings: list[Ruling], beliefs: Array) -> Array:
        """In place."""
        beliefs[self._unlearned] = 0
        for target, span, ruling in zip(self.book.targets, spans(self.book.targets), rulings, strict=True):
            beliefs[span] = ruling.apply(beliefs[span], target)
        return beliefs

    @cached_property
    def _unlearned(self) -> list[int]:
        """The outputs of the classes that have no cases, which only a rule can give."""
        targets, without_cases = self.book.targets, self.book.written.without_cases
        return [
            span.start + code
            for target, span in zip(targets, spans(targets), strict=True)
            for code, label in enumerate(target.labels)
            if label in without_cases.get(target.name, ())
        ]


def with_formulas(book: Rulebook, facts: Array) -> Array:
    """The facts as the network reads them: with the row of each formula that is among the attributes filled in."""
    if not book.computed:
        return facts
    values, facts = formula_values(book, facts), facts.copy()
    for index in book.computed:
        facts[index] = within_range(values[book.attributes[index].name], book.attributes[index])
    return facts


def within_range(values: Array, attribute: Attribute) -> Array:
    """A far-off or infinite value becomes the nearer end of the learned range, and an undefined one is typical."""
    return np.where(np.isnan(values), attribute.typical, values.clip(attribute.low, attribute.high))
