"""What was written, bound to an expert's columns, and put in an order in which it can be evaluated."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import compress

import numpy as np

from nnes.arrays import Array
from nnes.errors import choices
from nnes.model.columns import Attribute
from nnes.model.conditions import Condition
from nnes.model.kinds.compound import column_of
from nnes.model.rules.binding import BindingError, Scope
from nnes.model.rules.conclusions import Bound, Class, Conclusion, Rule, bind_conclusions, concluded_facts
from nnes.model.rules.logic import NO, AnyOf, Comparison, Concluded, Not, Test, atoms
from nnes.model.rules.terms import Fact, Formula, Term, references
from nnes.model.rules.written import MOST_FORMULAS, MOST_RULES, Flaw, Place, RuleError, Written, WrittenRule
from nnes.model.targets import Target


class Rulebook:
    def __init__(
        self,
        written: Written,
        attributes: Sequence[Attribute],
        targets: Sequence[Target],
        ignored: Mapping[str, str] | None = None,
    ) -> None:
        """`attributes` has one for each row of facts. A RuleError lists every error that is found."""
        self.written, self.attributes, self.targets = written, tuple(attributes), tuple(targets)
        self.rules: list[Rule] = []
        self.formulas: dict[str, Term] = {}
        self.ask_if: dict[int, Test] = {}  # by attribute
        self._flaws = list(_over_limits(written))
        self._raise_flaws()
        columns = Scope(attributes, targets, written.formulas)
        self.concluded = concluded_facts(columns, (rule.conclusion.tree for rule in written.rules))
        self.values = {each.name: each.labels for each in self.concluded}
        self._bind(Scope(attributes, targets, written.formulas, self.concluded, ignored))
        self._raise_flaws()
        self.order = self._sorted_names()  # each comes after all that it reads
        self.formulas = {name: self.formulas[name] for name in self.order if name in self.formulas}
        self.computed = [index for index, each in enumerate(attributes) if each.name in self.formulas]

    def about(self, target: Target) -> list[Rule]:
        """The rules that conclude a class of a target, rule one out, or bound its value."""
        return self._by_subject.get(target.name, [])

    def concluding(self, name: str) -> list[Rule]:
        """The rules for a concluded fact."""
        return self._by_subject[name]

    @cached_property
    def definitions(self) -> dict[Concluded, Test]:
        """When each concluded fact has each of its values. A fact comes after those that it reads."""
        found: dict[Concluded, Test] = {}
        for fact in sorted(self.concluded, key=lambda each: self.order.index(each.name)):
            rules, no = self.concluding(fact.name), Concluded(fact.name, NO)
            for value in (Concluded(fact.name, label) for label in fact.labels):
                by_default = [Not(AnyOf(tuple(each.condition for each in rules if each.conclusion != no)))]
                stated = [each.condition for each in rules if each.conclusion == value]
                found[value] = AnyOf((*stated, *by_default * (value == no)))
        return found

    @cached_property
    def reads(self) -> dict[str, set[str]]:
        """For each target, concluded fact, formula and column with an ask_if, the names that it reads directly."""
        found = {name: {each for rule in rules for each in names_in(rule)} for name, rules in self._by_subject.items()}
        found |= {name: set(_names(term)) for name, term in self.formulas.items()}
        return found | {self.attributes[index].name: set(names_in(test)) for index, test in self.ask_if.items()}

    def upstream(self, names: Iterable[str]) -> set[str]:
        """Some names, and all that they read, however indirectly."""
        found, waiting = set(), set(names)
        while waiting:
            found |= waiting
            waiting = {each for name in waiting for each in self.reads.get(name, ())} - found
        return found

    def needed(self, used: Array) -> Array:
        """(attributes,): the facts that an answer can depend on. `used` marks those that the network reads."""
        names = [each.name for each in self.attributes]
        read = self.upstream([*(target.name for target in self.targets), *compress(names, used)])
        return np.array([name in read and name not in self.formulas for name in names])

    def parts(self, *terms: Term) -> list[int]:
        """The attributes that some terms are computed from."""
        found: dict[int, None] = {}
        for each in references(*terms):
            found |= dict.fromkeys([each.index] if isinstance(each, Fact) else self._formula_parts[each.name])
        return list(found)

    @cached_property
    def _formula_parts(self) -> dict[str, list[int]]:
        self._formula_parts = found = {}  # each formula's entry is made from those before it
        for name, term in self.formulas.items():
            found[name] = self.parts(term)
        return found

    @cached_property
    def _by_subject(self) -> dict[str, list[Rule]]:
        found: dict[str, list[Rule]] = {}
        for rule in self.rules:
            subject = rule.conclusion if isinstance(rule.conclusion, Concluded) else rule.conclusion.target
            found.setdefault(subject.name, []).append(rule)
        return found

    def _bind(self, scope: Scope) -> None:
        given = {each.name for each in self.targets} | {
            each.name for each in self.attributes if each.origin != "formula"
        }
        for name, formula in self.written.formulas.items():
            with self._at("formulas", name):
                if name in given:
                    raise BindingError("name", "A column has the same name. Give the formula another.")
                self.formulas[name] = scope.term(formula.tree)
        for name, condition in self.written.ask_if.items():
            with self._at("columns", name, "ask_if"):
                self.ask_if |= dict.fromkeys(self._rows_asked(scope, name), scope.test(condition.tree))
        for position, rule in enumerate(self.written.rules):
            self._bind_rule(scope, rule, position)

    def _rows_asked(self, scope: Scope, name: str) -> list[int]:
        """A plain column has one row, and a list, a date or a text has several."""
        if isinstance(fact := scope.find(("name", name)), Fact):
            return [fact.index]
        columns = [column_of(each).name for each in self.attributes if each.origin != "formula"]
        if name not in columns:
            raise BindingError(
                "name", f"{name} is not a fact that is asked for. {choices(name, dict.fromkeys(columns))}"
            )
        return [index for index, each in enumerate(self.attributes) if column_of(each).name == name]

    def _bind_rule(self, scope: Scope, rule: WrittenRule, position: int) -> None:
        conditions, conclusions = list[Test](), list[Conclusion]()
        with self._at("rules", position, "if"):
            conditions.append(scope.test(rule.condition.tree))
        with self._at("rules", position, "then"):
            conclusions += bind_conclusions(scope, rule.conclusion.tree)
        with self._at("rules", position, "chance"):
            if not 0 < rule.chance <= 1:
                raise BindingError("value", f"A chance is above 0 and at most 1, such as 0.7, not {rule.chance:g}.")
            if rule.chance < 1 and not all(isinstance(each, Class) and not each.excluded for each in conclusions):
                raise BindingError("type", "Only a rule that concludes a class can have a chance.")
        self.rules += [
            Rule(position + 1, condition, conclusion, rule.chance, rule.because)
            for condition in conditions
            for conclusion in conclusions
        ]

    def _sorted_names(self) -> list[str]:
        try:
            return list(TopologicalSorter({name: sorted(read) for name, read in self.reads.items()}).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            message = f"{cycle[0]} depends on itself: {cycle[0]} reads {', which reads '.join(cycle[1:])}."
            raise RuleError(Flaw("cycle", self._place_of(*cycle[:2]), message)) from None

    def _place_of(self, name: str, read: str) -> Place:
        if name in self._by_subject:
            return "rules", next(rule.number - 1 for rule in self.concluding(name) if read in names_in(rule)), "if"
        return ("formulas", name) if name in self.formulas else ("columns", self._column_name(name), "ask_if")

    def _column_name(self, feature: str) -> str:
        return next(column_of(each).name for each in self.attributes if each.name == feature)

    @contextmanager
    def _at(self, *place: str | int) -> Iterator[None]:
        """Note an error with its place, and carry on, so that all are reported at once."""
        try:
            yield
        except BindingError as error:
            self._flaws.append(Flaw(error.kind, place, error.message))

    def _raise_flaws(self) -> None:
        if self._flaws:
            raise RuleError(*self._flaws)


def names_in(reader: Rule | Test) -> Iterator[str]:
    """The columns, formulas and concluded facts that a rule or a condition names."""
    if isinstance(reader, Rule) and isinstance(reader.conclusion, Bound):
        yield from _names(reader.conclusion.limit)
    for atom in atoms(reader.condition if isinstance(reader, Rule) else reader):
        if isinstance(atom, Comparison):
            yield from _names(atom.left, atom.right)
        else:
            yield atom.attribute.name if isinstance(atom, Condition) else atom.name


def _names(*terms: Term) -> Iterator[str]:
    return (each.name if isinstance(each, Formula) else each.attribute.name for each in references(*terms))


def _over_limits(written: Written) -> Iterator[Flaw]:
    for key, count, most in [
        ("rules", len(written.rules), MOST_RULES),
        ("formulas", len(written.formulas), MOST_FORMULAS),
    ]:
        if count > most:
            yield Flaw("limit", (key,), f"There are {count:,} {key}, and the most is {most:,}.")
