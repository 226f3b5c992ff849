"""How the rules stand on one case: which fired, which are open, and what would close them (backward chaining)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from nnes.model.conditions import Condition
from nnes.model.outputs import Verdicts
from nnes.model.rules.circuit import FALSE, OPEN, TRUE, Evaluation
from nnes.model.rules.conclusions import Bound, Class, Rule
from nnes.model.rules.inference import RuleEngine
from nnes.model.rules.logic import AllOf, AnyOf, Atom, Comparison, Concluded, Not, Test, parts_of
from nnes.model.rules.rulebook import names_in
from nnes.model.rules.terms import Formula, Term
from nnes.model.targets import Target

Truth = Callable[[Test], int]


class Trace:
    def __init__(self, engine: RuleEngine, found: Evaluation, verdicts: Sequence[Verdicts], case: int = 0) -> None:
        """`found` and `verdicts` are about the same cases, of which one is traced."""
        own = slice(case, case + 1)
        self.circuit, self.book, self.found = engine.circuit, engine.book, found.of(own)
        self.standings = engine.standings(self.found, verdicts, own)
        self._truths = self.found.truth[:, 0].tolist()
        self.unknown = np.isnan(self.found.facts[:, 0]).tolist()

    def truth(self, test: Test) -> int:
        return self._truths[self.circuit.rows[test]]

    def fired(self, rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if self.truth(rule.condition) == TRUE]

    @cached_property
    def conclusions(self) -> dict[str, str | None]:
        """Each concluded fact's value; None while it is open, and where rules give it two."""
        held = {
            name: [label for label in labels if self.truth(Concluded(name, label)) == TRUE]
            for name, labels in self.book.values.items()
        }
        return {name: values[0] if len(values) == 1 else None for name, values in held.items()}

    @cached_property
    def threats(self) -> list[Rule]:
        """The certain rules that are open and could overturn the answer. Where it has none yet, all that are open."""
        found = [rule for each in self.standings.values() for rule in compress(each.rules.rules, each.threats[:, 0])]
        return [*found, *self._rival_conclusions()]

    @property
    def is_final(self) -> bool:
        """Whether certain rules decide every target, or conflict on it, and none that is open could change that."""
        return all(each.certain[0] or not each.consistent[0] for each in self.standings.values()) and not self.threats

    @cached_property
    def open_chances(self) -> list[Rule]:
        """The open rules with a chance, about the targets that are not certain."""
        undecided = (each for each in self.standings.values() if each.consistent[0] and not each.certain[0])
        rules = (rule for each in undecided for rule in each.rules.rules)
        return [rule for rule in rules if not rule.is_certain and self.truth(rule.condition) == OPEN]

    def as_dict(self) -> dict[str, Any]:
        names = [each.name for each in self.book.attributes]
        return {
            "fired": [rule.as_dict() for rule in self.chain],
            "open": [rule.as_dict() | {"needs": [names[each] for each in self.needs(rule)]} for rule in self.threats],
            "concluded": self.conclusions,
            "formulas": self.formulas,
        }

    @cached_property
    def formulas(self) -> dict[str, float | None]:
        """Each formula's value; None where a part is unknown, or it is undefined."""
        return {name: row.item() if np.isfinite(row[0]) else None for name, row in self.found.formulas.items()}

    def notes(self) -> Iterator[str]:
        for name, value in self.formulas.items():
            if value is None and np.isfinite(self.found.facts[self.book.parts(Formula(name))]).all():
                yield f"{name} has no value here: {self.book.formulas[name]} divides by zero, or is undefined."

    @cached_property
    def about_targets(self) -> list[Rule]:
        """The rules that fired about the targets."""
        return self.fired(rule for target in self.book.targets for rule in self.book.about(target))

    def favoured(self, target: Target) -> set[str]:
        """The classes that the rules which fired conclude, certainly or with a chance."""
        said = (rule.conclusion for rule in self.fired(self.book.about(target)))
        return {target.labels[each.code] for each in said if isinstance(each, Class) and not each.excluded}

    @cached_property
    def chain(self) -> list[Rule]:
        """Those, after the rules whose conclusions they rest on."""
        read, earlier = {name for rule in self.about_targets for name in names_in(rule)}, list[Rule]()
        for name in reversed(self.book.order):
            if name in read and name in self.conclusions:
                rules = self.fired(self.book.concluding(name))
                earlier += reversed(rules)
                read.update(each for rule in rules for each in names_in(rule))
        return [*reversed(earlier), *self.about_targets]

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

    @cached_property
    def senseless(self) -> list[int]:
        """The unknown attributes whose ask_if is false."""
        return [index for index, test in self.book.ask_if.items() if self.unknown[index] and self.truth(test) == FALSE]

    def _rival_conclusions(self) -> Iterator[Rule]:
        """The open rules that would give a second value to a fact that has been concluded."""
        for name in dict.fromkeys(name for each in self.standings.values() for name in each.rules.contradictions):
            rules = self.book.concluding(name)
            if len(said := {rule.conclusion for rule in self.fired(rules)}) == 1:
                yield from (
                    each for each in rules if each.conclusion not in said and self.truth(each.condition) == OPEN
                )

    def _atom_needs(self, atom: Atom) -> list[int]:
        if isinstance(atom, Comparison):
            return self._unknown_parts(atom.left, atom.right)
        return [atom.index] if isinstance(atom, Condition) else self._concluded_needs[atom]

    def _unknown_parts(self, *terms: Term) -> list[int]:
        return [index for index in self.book.parts(*terms) if self.unknown[index]]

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
