"""Whether conditions can hold, alone or together, by way of their disjunctive normal form.

Each attribute, and each computed term, is a variable with a few representative values. A clause gives some variables
the set of values that they may take, as a bit mask. Computed terms are taken to be independent of their parts.
"""

from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import islice, pairwise

import numpy as np

from nnes.model.columns import BLANK
from nnes.model.conditions import TESTS, Condition, blank_of
from nnes.model.rules.logic import MIRRORED, AllOf, Comparison, Concluded, Not, Test, atoms, parts_of
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.terms import Number

MOST_CLAUSES = 32  # a form is cut short here, and then proves only that its condition can hold

Clause = dict[int, int]  # by variable
Form = tuple[list[Clause], bool]  # the clauses, of which any may hold, and whether they are all there


class Solver:
    def __init__(self, book: Rulebook) -> None:
        self.book = book
        tests = [*(rule.condition for rule in book.rules), *book.ask_if.values()]
        self._variables: dict[Hashable, int] = {}
        self._thresholds: dict[int, set[float]] = {}
        for atom in (atom for test in tests for atom in atoms(test) if not isinstance(atom, Concluded)):
            variable, _, threshold = self._normalised(atom)
            self._thresholds.setdefault(variable, set()).add(threshold)
        self._forms: dict[tuple[Test, bool], Form] = {}
        for concluded in book.definitions:  # in order, to keep the recursion shallow
            self._form(concluded, True)
            self._form(concluded, False)

    def never_holds(self, test: Test) -> bool:
        clauses, whole = self._form(test, True)
        return whole and not clauses

    def can_hold_together(self, first: Test, second: Test) -> bool:
        return next(iter(_joined(self._form(first, True)[0], self._form(second, True)[0])), None) is not None

    def _form(self, test: Test, wanted: bool) -> Form:
        if (test, wanted) not in self._forms:
            self._forms[test, wanted] = self._new_form(test, wanted)
        return self._forms[test, wanted]

    def _new_form(self, test: Test, wanted: bool) -> Form:
        match test:
            case Concluded():
                return self._form(self.book.definitions[test], wanted)
            case Not():
                return self._form(test.part, not wanted)
            case Condition() | Comparison():
                variable, mask = self._mask(test, wanted)
                return [{variable: mask}] if mask else [], True
        forms = [self._form(each, wanted) for each in parts_of(test)]
        if isinstance(test, AllOf) == wanted:
            return reduce(_both, forms, ([Clause()], True))
        return _cut((clause for clauses, _ in forms for clause in clauses), all(whole for _, whole in forms))

    def _mask(self, atom: Condition | Comparison, wanted: bool) -> tuple[int, int]:
        variable, test, threshold = self._normalised(atom)
        if isinstance(atom, Condition) and atom.attribute.labels:
            values = np.arange(len(atom.attribute.labels), dtype=float)
        else:
            cuts = sorted({-2e30, *self._thresholds[variable], 2e30} - {BLANK})
            blank = isinstance(atom, Condition) and atom.attribute.blank
            values = np.array([*cuts, *((low + high) / 2 for low, high in pairwise(cuts)), *[BLANK] * blank])
        holds = TESTS[test](values, threshold)
        if isinstance(atom, Condition) and test not in ("=", "!="):
            holds &= values != blank_of(atom.attribute)
        return variable, int.from_bytes(np.packbits(holds == wanted).tobytes())

    def _normalised(self, atom: Condition | Comparison) -> tuple[int, str, float]:
        """A variable, a test and a threshold. Two computed terms are compared by their difference."""
        subject: Hashable
        if isinstance(atom, Condition):
            subject, test, threshold = atom.index, atom.test, atom.fact
        elif isinstance(atom.right, Number):
            subject, test, threshold = atom.left, atom.test, atom.right.value
        elif str(atom.left) < str(atom.right):
            subject, test, threshold = (atom.left, atom.right), atom.test, 0.0
        else:
            subject, test, threshold = (atom.right, atom.left), MIRRORED[atom.test], 0.0
        return self._variables.setdefault(subject, len(self._variables)), test, threshold


def _both(first: Form, second: Form) -> Form:
    return _cut(_joined(first[0], second[0]), first[1] and second[1])


def _joined(first: list[Clause], second: list[Clause]) -> Iterable[Clause]:
    for left in first:
        for right in second:
            shared = {variable: left[variable] & right[variable] for variable in left.keys() & right.keys()}
            if all(shared.values()):
                yield left | right | shared


def _cut(clauses: Iterable[Clause], whole: bool) -> Form:
    kept = list(islice(clauses, MOST_CLAUSES + 1))
    return kept[:MOST_CLAUSES], whole and len(kept) <= MOST_CLAUSES
