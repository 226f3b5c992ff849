"""The inference step of an expert that has rules: formulas, then the network, then the rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute
from nnes.model.engine import Engine
from nnes.model.outputs import spans
from nnes.model.rules.circuit import Circuit, Evaluation, formula_values
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.rulings import Ruling, TargetRules

CHUNK = 8192  # cases whose truth values are held at a time


class RuleEngine:
    def __init__(self, book: Rulebook, engine: Engine) -> None:
        self.book, self.engine, self.circuit = book, engine, Circuit(book)
        self.per_target = [TargetRules(self.circuit, target) for target in book.targets]

    def believe(self, facts: Array, rulings: list[Ruling] | None = None) -> Array:
        """Beliefs (outputs, cases), from facts in which all that the network reads is known. They may be `marked`."""
        beliefs, targets = self.engine.believe(with_formulas(self.book, facts)), self.book.targets
        beliefs[self._unlearned] = 0
        for target, span, ruling in zip(targets, spans(targets), rulings or self.rulings(facts), strict=True):
            beliefs[span] = ruling.apply(beliefs[span], target)
        return beliefs

    def rulings(self, facts: Array) -> list[Ruling]:
        """One for each target."""
        chunks = [[rules.ruling(found) for rules in self.per_target] for _, found in self.evaluations(facts)]
        parts: list[Any] = list(zip(*chunks, strict=True))
        return [each[0].joined(each) for each in parts] if len(chunks) > 1 else chunks[0]

    def evaluations(self, facts: Array) -> Iterator[tuple[slice, Evaluation]]:
        for start in range(0, facts.shape[1] or 1, CHUNK):
            cases = slice(start, start + CHUNK)
            yield cases, self.circuit.evaluate(facts[:, cases])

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


def needed(book: Rulebook, used: Array) -> Array:
    """(attributes,): the facts that an answer can depend on. `used` marks those that the network reads."""
    names = [each.name for each in book.attributes]
    read = book.upstream([*(target.name for target in book.targets), *(names[each] for each in np.flatnonzero(used))])
    return np.array([name in read and name not in book.formulas for name in names])
