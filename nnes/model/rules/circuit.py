"""Three-valued (Kleene) evaluation of all of a rulebook's conditions, on many cases at once.

With false as -1, open as 0 and true as 1, `and` is the minimum, `or` the maximum, and `not` a change of sign.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import TESTS, Condition, blank_of
from nnes.model.rules.logic import AllOf, AnyOf, Comparison, Concluded, Not, Test, atoms, parts_of
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.terms import Term, compute

FALSE, OPEN, TRUE = -1, 0, 1
CHUNK = 4096  # cases whose truth values are held at a time
ROUNDING = 1e-12  # two computed numbers are equal within this share, so that 0.3 / 3 >= 0.1 holds
JOINS = {"and": np.minimum, "or": np.maximum}
NEVER = 0  # the row that is false for every case


class Conditions(NamedTuple):
    """Conditions that differ only in their value, and so are tested together."""

    rows: slice
    attribute: int
    test: str
    values: Array  # (conditions, 1)
    blank: float | None  # the fact that fails this test, as a blank fails every inequality


class Comparisons(NamedTuple):
    """Comparisons that differ only in their right side."""

    rows: slice
    left: Term
    test: str
    rights: list[Term]
    blanks: list[list[int]]  # for each, the attributes that it reads and that may be blank


class Gates(NamedTuple):
    """Gates of one kind, none of which reads another. A guard's inputs are a test, its fact's ask_if, and its mark."""

    kind: str  # and, or, not; or guard, which gives `truth` where a fact is unknown and its ask_if is false
    truth: int
    rows: Array  # (gates,)
    inputs: Array  # (inputs of each, gates)


@dataclass(frozen=True, eq=False)
class Evaluation:
    facts: Array  # (attributes, cases)
    formulas: dict[str, Array]  # (cases,) each
    truth: Array  # int8 (rows, cases)

    def compute(self, term: Term) -> Array:
        return compute(term, self.facts, self.formulas)

    def of(self, cases: slice) -> "Evaluation":
        formulas = {name: values[cases] for name, values in self.formulas.items()}
        return Evaluation(self.facts[:, cases], formulas, self.truth[:, cases])


class Circuit:
    """Each condition and each part of one has a row in a table of truth values, which is filled level by level."""

    def __init__(self, book: Rulebook) -> None:
        self.book, self.guarded = book, list(book.ask_if)
        self.rows: dict[Test, int] = {}
        self._levels = [0] * (1 + len(self.guarded))  # by row: NEVER, then a mark for each attribute with an ask_if
        self._inputs: dict[Test, int] = {}  # the rows that come straight from the facts
        self._gates: dict[tuple[int, str, int, int], list[list[int]]] = defaultdict(list)
        tests = [*(rule.condition for rule in book.rules), *book.ask_if.values()]
        found = dict.fromkeys(atom for test in tests for atom in atoms(test))
        self.conditions = list(self._conditions(each for each in found if isinstance(each, Condition)))
        self.comparisons = list(self._comparisons(each for each in found if isinstance(each, Comparison)))
        self.contradictions: dict[str, Test] = {}  # by concluded fact: that it has two values at once
        self._add_in_order()
        for test in tests:
            self._add(test)
        wirings = ((kind, truth, np.transpose(wires)) for (_, kind, truth, _), wires in sorted(self._gates.items()))
        self.gates = [Gates(kind, truth, wires[0], wires[1:]) for kind, truth, wires in wirings]

    def marked(self, facts: Array) -> Array:
        """The facts with a further row for each ask_if, which recalls that its fact was unknown once it is drawn."""
        return np.vstack([facts, np.isnan(facts[self.guarded])]) if self.guarded else facts

    def evaluate(self, facts: Array) -> Evaluation:
        """From facts (attributes, cases), which may have been `marked`."""
        count, truth = len(self.book.attributes), np.empty((len(self._levels), facts.shape[1]), np.int8)
        truth[NEVER] = FALSE
        truth[1 : 1 + len(self.guarded)] = facts[count:] if len(facts) > count else np.isnan(facts[self.guarded])
        found = Evaluation(facts[:count], formula_values(self.book, facts), truth)
        self._test_conditions(found)
        for comparisons in self.comparisons:
            self._compare(comparisons, found)
        for gates in self.gates:
            truth[gates.rows] = _outputs(gates, truth[gates.inputs])
        return found

    def evaluations(self, facts: Array) -> Iterator[tuple[slice, Evaluation]]:
        """Likewise, a chunk of the cases at a time."""
        for start in range(0, facts.shape[1] or 1, CHUNK):
            cases = slice(start, start + CHUNK)
            yield cases, self.evaluate(facts[:, cases])

    def _test_conditions(self, found: Evaluation) -> None:
        known = (found.facts == found.facts).view(np.int8)
        for rows, attribute, test, values, blank in self.conditions:
            row, out = found.facts[attribute], found.truth[rows]
            holds = TESTS[test](row, values, out=out.view(bool))
            if blank is not None:
                holds &= row != blank
            _to_truth(out, known[attribute])

    def _compare(self, comparisons: Comparisons, found: Evaluation) -> None:
        """Open where a side has no finite value, as on dividing by zero."""
        left, out = found.compute(comparisons.left), found.truth[comparisons.rows]
        with np.errstate(all="ignore"):
            differences = left - np.array([found.compute(each) for each in comparisons.rights])
            differences[abs(differences) < ROUNDING * abs(left)] = 0
        TESTS[comparisons.test](differences, 0, out=out.view(bool))
        _to_truth(out, np.isfinite(differences).view(np.int8))
        for row, blanks in zip(out, comparisons.blanks, strict=True):
            for index in blanks:
                row[found.facts[index] == blank_of(self.book.attributes[index])] = on_blank(comparisons.test)

    def _conditions(self, conditions: Iterable[Condition]) -> Iterator[Conditions]:
        ordered = sorted(conditions, key=lambda each: (each.index, each.test))
        for (index, test), group in groupby(ordered, lambda each: (each.index, each.test)):
            alike, attribute = list(group), self.book.attributes[index]
            blank = blank_of(attribute) if attribute.blank and test not in ("=", "!=") else None
            yield Conditions(self._input_rows(alike), index, test, np.array([[each.fact] for each in alike]), blank)

    def _comparisons(self, comparisons: Iterable[Comparison]) -> Iterator[Comparisons]:
        groups = defaultdict(list)
        for each in comparisons:
            groups[each.left, each.test].append(each)
        for (left, test), alike in groups.items():
            rights = [each.right for each in alike]
            blanks = [[at for at in self.book.parts(left, each) if self.book.attributes[at].blank] for each in rights]
            yield Comparisons(self._input_rows(alike), left, test, rights, blanks)

    def _input_rows(self, tests: Iterable[Test]) -> slice:
        start = len(self._levels)
        for test in tests:
            self._inputs[test] = len(self._levels)
            self._levels.append(0)
        return slice(start, len(self._levels))

    def _add_in_order(self) -> None:
        """Add what each name stands for before anything reads it, so that a long chain needs no deep recursion."""
        ask_if = {self.book.attributes[index].name: test for index, test in self.book.ask_if.items()}
        for name in self.book.order:
            if name in ask_if:
                self._add(ask_if[name])
            elif name in self.book.values:
                values = [Concluded(name, label) for label in self.book.values[name]]
                for value in values:
                    self._add(value)
                said = {rule.conclusion for rule in self.book.concluding(name)}
                if len(said) > 1:
                    self.contradictions[name] = _any_two([each for each in values if each in said])
                    self._add(self.contradictions[name])

    def _add(self, test: Test) -> int:
        """A condition's row. It is added if it is new."""
        if test not in self.rows:
            self.rows[test] = self._new_row(test)
        return self.rows[test]

    def _new_row(self, test: Test) -> int:
        if isinstance(test, Concluded):
            return self._add(self.book.definitions[test])
        if isinstance(test, Condition | Comparison):
            return self._guarded(test)
        kind = "not" if isinstance(test, Not) else "and" if isinstance(test, AllOf) else "or"
        return self._gate(kind, list(map(self._add, parts_of(test))) or [NEVER])

    def _guarded(self, atom: Condition | Comparison) -> int:
        """A fact that is not given, and that its ask_if says makes no sense, is tested as a blank would be."""
        row, tests_blank = self._inputs[atom], isinstance(atom, Condition) and atom.fact == blank_of(atom.attribute)
        truth = -on_blank(atom.test) if tests_blank else on_blank(atom.test)
        for index in [atom.index] if isinstance(atom, Condition) else self.book.parts(atom.left, atom.right):
            if index in self.book.ask_if:
                row = self._gate(
                    "guard", [row, self._add(self.book.ask_if[index]), 1 + self.guarded.index(index)], truth
                )
        return row

    def _gate(self, kind: str, inputs: list[int], truth: int = OPEN) -> int:
        row, level = len(self._levels), 1 + max(self._levels[each] for each in inputs)
        self._levels.append(level)
        self._gates[level, kind, truth, len(inputs)].append([row, *inputs])
        return row


def on_blank(test: str) -> int:
    """The truth of comparing a blank with a value."""
    return TRUE if test == "!=" else FALSE


def formula_values(book: Rulebook, facts: Array) -> dict[str, Array]:
    """Each formula's exact values (cases,), which may be NaN or infinite."""
    values: dict[str, Array] = {}
    for name, term in book.formulas.items():
        values[name] = compute(term, facts, values)
    return values


def _any_two(tests: list[Concluded]) -> Test:
    return AnyOf(tuple(AllOf((test, AnyOf(tuple(tests[:place])))) for place, test in enumerate(tests) if place))


def _to_truth(holds: Array, known: Array) -> None:
    """Zeros and ones to truth values, in place."""
    holds += holds
    holds -= 1
    holds *= known


def _outputs(gates: Gates, inputs: Array) -> Array:
    """(gates, cases), from their inputs' truth values (inputs of each, gates, cases)."""
    if gates.kind == "guard":
        return np.where((inputs[1] == FALSE) & (inputs[2] == 1), np.int8(gates.truth), inputs[0])
    return -inputs[0] if gates.kind == "not" else JOINS[gates.kind].reduce(inputs)
