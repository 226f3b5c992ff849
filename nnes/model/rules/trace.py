"""How the rules stand on one case: which fired, which are open, and what would close them (backward chaining)."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import Condition
from nnes.model.rules.circuit import FALSE, OPEN, TRUE, Circuit
from nnes.model.rules.conclusions import Bound, Rule
from nnes.model.rules.logic import AllOf, AnyOf, Atom, Comparison, Concluded, Not, Test, all_of, any_of, parts_of
from nnes.model.rules.rulebook import names_in
from nnes.model.rules.terms import Term
from nnes.model.targets import Target

Truth = Callable[[Test], int]


class Trace:
    def __init__(self, circuit: Circuit, facts: Array) -> None:
        """`facts` is (attributes, 1)."""
        self.circuit, self.book, self.found = circuit, circuit.book, circuit.evaluate(facts)
        self._truths = self.found.truth[:, 0].tolist()
        self._unknown = np.isnan(facts[:, 0]).tolist()

    def truth(self, test: Test) -> int:
        return self._truths[self.circuit.rows[test]]

    def fired(self, rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if self.truth(rule.condition) == TRUE]

    @cached_property
    def conclusions(self) -> dict[str, str | None]:
        """Each concluded fact's value; None while it is open, and where rules give it two."""
        held = {
            fact.name: [label for label in fact.labels if self.truth(Concluded(fact.name, label)) == TRUE]
            for fact in self.book.concluded
        }
        return {name: values[0] if len(values) == 1 else None for name, values in held.items()}

    def chain(self, target: Target) -> list[Rule]:
        """The rules that fired about a target, after those whose conclusions they rest on."""
        own = self.fired(self.book.about(target))
        read, earlier = {name for rule in own for name in names_in(rule)}, []
        for name in reversed(self.book.order):
            if name in read and name in self.conclusions:
                rules = self.fired(self.book.concluding(name))
                earlier += reversed(rules)
                read.update(each for rule in rules for each in names_in(rule))
        return [*reversed(earlier), *own]

    def needs(self, rule: Rule) -> list[int]:
        """The unknown attributes that an open rule waits for, in the order in which they were written."""
        wanted = self.needs_of(rule.condition)
        if isinstance(rule.conclusion, Bound):
            wanted += self._unknown_parts(rule.conclusion.limit)
        return list(dict.fromkeys(wanted))

    def needs_of(self, test: Test) -> list[int]:
        return list(dict.fromkeys(index for atom in open_atoms(test, self.truth) for index in self._atom_needs(atom)))

    def route(self, rule: Rule, index: int) -> list[Rule]:
        """The rules that lead from an attribute to a rule that needs it, with that rule last."""
        route = [rule]
        while True:
            through = [each for each in open_atoms(route[0].condition, self.truth) if index in self._atom_needs(each)]
            if not through or not all(isinstance(each, Concluded) for each in through):
                return route
            rules = (each for name in names_in(through[0]) for each in self.book.concluding(name))
            route.insert(0, next(each for each in rules if index in self.needs(each)))

    def is_senseless(self, index: int) -> bool:
        """Whether an attribute's ask_if is false."""
        return index in self.book.ask_if and self.truth(self.book.ask_if[index]) == FALSE

    def _atom_needs(self, atom: Atom) -> list[int]:
        if isinstance(atom, Comparison):
            return self._unknown_parts(atom.left, atom.right)
        return [atom.index] if isinstance(atom, Condition) else self._concluded_needs[atom]

    def _unknown_parts(self, *terms: Term) -> list[int]:
        return [index for index in self.book.parts(*terms) if self._unknown[index]]

    @cached_property
    def _concluded_needs(self) -> dict[Concluded, list[int]]:
        self._concluded_needs = found = {}  # each entry is made from those before it
        for concluded, definition in self.book.definitions.items():
            found[concluded] = self.needs_of(definition)
        return found


def open_atoms(test: Test, truth: Truth) -> Iterator[Atom]:
    """The open comparisons on which a condition still depends."""
    if truth(test) != OPEN:
        return
    if isinstance(test, Not | AllOf | AnyOf):
        for part in parts_of(test):
            yield from open_atoms(part, truth)
    else:
        yield test


def open_part(test: Test, truth: Truth) -> Test:
    """An open condition, without the parts that are decided already."""
    if isinstance(test, Not):
        return Not(open_part(test.part, truth))
    if isinstance(test, AllOf | AnyOf):
        rest = (open_part(each, truth) for each in test.parts if truth(each) == OPEN)
        return all_of(rest) if isinstance(test, AllOf) else any_of(rest)
    return test
