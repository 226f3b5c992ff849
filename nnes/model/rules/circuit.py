"""Three-valued (Kleene) evaluation of all of a rulebook's conditions, on many cases at once.

With false as -1, open as 0 and true as 1, `and` is the minimum, `or` the maximum, and `not` a change of sign.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import TESTS, Condition, blank_of
from nnes.model.rules.logic import AllOf, AnyOf, Comparison, Concluded, Not, Test, atoms, parts_of
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.terms import Term, compute

FALSE, OPEN, TRUE = -1, 0, 1
CHUNK = 8192  # cases whose truth values are held at a time
ROUNDING = 1e-12  # two computed numbers are equal within this share, so that 0.3 / 3 >= 0.1 holds


class Batch(NamedTuple):
    """Conditions that differ only in their value, and so are tested together."""

    rows: slice
    attribute: int
    test: str
    values: Array  # (conditions, 1)
    blank: float | None  # the fact that fails this test, as a blank fails every inequality


class Gate(NamedTuple):
    row: int
    kind: Literal["and", "or", "not"]
    inputs: list[int]


class Guard(NamedTuple):
    """A fact that is not given, and that its ask_if says makes no sense, is tested as a blank would be."""

    row: int
    mark: int  # its place among the attributes that have an ask_if
    ask_if: int  # that condition's row
    truth: int


@dataclass(frozen=True, eq=False)
class Evaluation:
    facts: Array  # (attributes, cases)
    formulas: dict[str, Array]  # (cases,) each
    truth: Array  # int8 (rows, cases)

    def compute(self, term: Term) -> Array:
        return compute(term, self.facts, self.formulas)


class Circuit:
    """Each condition and each part of one has a row in a table of truth values, which is filled in order."""

    def __init__(self, book: Rulebook) -> None:
        self.book, self.guarded = book, list(book.ask_if)
        self.rows: dict[Test, int] = {}
        self.steps: list[Gate | Guard] = []
        self.size = 0
        tests = [*(rule.condition for rule in book.rules), *book.ask_if.values()]
        found = dict.fromkeys(atom for test in tests for atom in atoms(test))
        self._inputs: dict[Test, int] = {}  # the rows that come straight from the facts
        self.batches = list(self._batches(each for each in found if isinstance(each, Condition)))
        self.comparisons = [(self._input(each), each) for each in found if isinstance(each, Comparison)]
        self.contradictions: dict[str, Test] = {}  # by concluded fact: that it has two values at once
        self._add_in_order()
        for test in tests:
            self.add(test)

    def add(self, test: Test) -> int:
        """A condition's row. It is added if it is new."""
        if (row := self.rows.get(test)) is None:
            row = self.rows[test] = self._new_row(test)
        return row

    def marked(self, facts: Array) -> Array:
        """The facts with a further row for each ask_if, which recalls that its fact was unknown once it is drawn."""
        return np.vstack([facts, np.isnan(facts[self.guarded])]) if self.guarded else facts

    def evaluate(self, facts: Array) -> Evaluation:
        """From facts (attributes, cases), which may have been `marked`."""
        count = len(self.book.attributes)
        facts, missing = facts[:count], facts[count:] > 0 if len(facts) > count else np.isnan(facts[self.guarded])
        found = Evaluation(facts, formula_values(self.book, facts), np.empty((self.size, facts.shape[1]), np.int8))
        self._test_conditions(facts, found.truth)
        for row, comparison in self.comparisons:
            found.truth[row] = self._compare(comparison, found)
        rows = list(found.truth)
        for step in self.steps:
            if isinstance(step, Guard):
                rows[step.row][missing[step.mark] & (rows[step.ask_if] == FALSE)] = step.truth
            else:
                _combine(step.kind, [rows[each] for each in step.inputs], rows[step.row])
        return found

    def evaluations(self, facts: Array) -> Iterator[tuple[slice, Evaluation]]:
        """Likewise, a chunk of the cases at a time."""
        for start in range(0, facts.shape[1] or 1, CHUNK):
            cases = slice(start, start + CHUNK)
            yield cases, self.evaluate(facts[:, cases])

    def _test_conditions(self, facts: Array, truth: Array) -> None:
        known = (facts == facts).view(np.int8)
        for batch in self.batches:
            row, out = facts[batch.attribute], truth[batch.rows]
            holds = TESTS[batch.test](row, batch.values, out=out.view(bool))
            if batch.blank is not None:
                holds &= row != batch.blank
            out += out
            out -= 1
            out *= known[batch.attribute]

    def _compare(self, comparison: Comparison, found: Evaluation) -> Array:
        """Open where a side has no finite value, as on dividing by zero."""
        left, right = found.compute(comparison.left), found.compute(comparison.right)
        with np.errstate(all="ignore"):
            difference = left - right
            difference[abs(difference) < ROUNDING * abs(left)] = 0
        truth = np.where(TESTS[comparison.test](difference, 0), TRUE, FALSE) * np.isfinite(difference)
        for index in self.book.parts(comparison.left, comparison.right):
            if (attribute := self.book.attributes[index]).blank:
                truth[found.facts[index] == blank_of(attribute)] = TRUE if comparison.test == "!=" else FALSE
        return truth

    def _batches(self, conditions: Iterable[Condition]) -> Iterable[Batch]:
        ordered = sorted(conditions, key=lambda each: (each.index, each.test))
        for (index, test), group in groupby(ordered, lambda each: (each.index, each.test)):
            alike, attribute = list(group), self.book.attributes[index]
            rows = list(map(self._input, alike))
            blank = blank_of(attribute) if attribute.blank and test not in ("=", "!=") else None
            yield Batch(slice(rows[0], rows[-1] + 1), index, test, np.array([[each.fact] for each in alike]), blank)

    def _add_in_order(self) -> None:
        """Add what each name stands for before anything reads it, so that a long chain needs no deep recursion."""
        facts = {each.name: each for each in self.book.concluded}
        ask_if = {self.book.attributes[index].name: test for index, test in self.book.ask_if.items()}
        for name in self.book.order:
            if name in ask_if:
                self.add(ask_if[name])
            elif name in facts:
                for label in facts[name].labels:
                    self.add(Concluded(name, label))
                if len(stated := dict.fromkeys(rule.conclusion for rule in self.book.concluding(name))) > 1:
                    self.contradictions[name] = _any_two([each for each in stated if isinstance(each, Concluded)])
                    self.add(self.contradictions[name])

    def _new_row(self, test: Test) -> int:
        if isinstance(test, Concluded):
            return self.add(self.book.definitions[test])
        if isinstance(test, Condition | Comparison):
            self._guard(test)
            return self._inputs[test]
        inputs = list(map(self.add, parts_of(test)))
        self.steps.append(
            Gate(self.size, "not" if isinstance(test, Not) else "and" if isinstance(test, AllOf) else "or", inputs)
        )
        self.size += 1
        return self.size - 1

    def _input(self, atom: Test) -> int:
        self._inputs[atom] = self.size
        self.size += 1
        return self.size - 1

    def _guard(self, atom: Condition | Comparison) -> None:
        is_blank = isinstance(atom, Condition) and atom.fact == blank_of(atom.attribute)
        truth = TRUE if atom.test == ("=" if is_blank else "!=") else FALSE
        for index in [atom.index] if isinstance(atom, Condition) else self.book.parts(atom.left, atom.right):
            if index in self.book.ask_if:
                ask_if = self.add(self.book.ask_if[index])
                self.steps.append(Guard(self._inputs[atom], self.guarded.index(index), ask_if, truth))


def formula_values(book: Rulebook, facts: Array) -> dict[str, Array]:
    """Each formula's exact values (cases,), which may be NaN or infinite."""
    values: dict[str, Array] = {}
    for name, term in book.formulas.items():
        values[name] = compute(term, facts, values)
    return values


def _any_two(tests: list[Concluded]) -> Test:
    return AnyOf(tuple(AllOf((test, AnyOf(tuple(tests[:place])))) for place, test in enumerate(tests) if place))


def _combine(kind: str, inputs: list[Array], out: Array) -> None:
    if kind == "not":
        np.negative(inputs[0], out=out)
    elif not inputs:
        out[:] = TRUE if kind == "and" else FALSE
    else:
        join = np.minimum if kind == "and" else np.maximum
        join(inputs[0], inputs[-1], out=out)
        for each in inputs[1:-1]:
            join(out, each, out=out)
