"""What must be said beside a verdict: which open rules could overturn it, or why there is none."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.errors import listing
from nnes.model.rules.circuit import FALSE, OPEN, TRUE, Circuit, Evaluation
from nnes.model.rules.conclusions import Bound, Class, Rule
from nnes.model.rules.logic import AllOf, AnyOf, Not, Test, all_of, any_of, opposite, parts_of
from nnes.model.rules.rulings import ClassRuling, RuledVerdicts, TargetRules, limit_of, obeys

MOST_STATED = 3  # conditions in one proviso; the rest are counted
MOST_CITED = 6  # rules, in the reason for having no answer


class Remarks(NamedTuple):
    """Text for each case, as `Standing` gives it."""

    provisos: Array
    refusals: Array


class Standing:
    """How one target's rules stand on some of the cases of its verdicts."""

    def __init__(
        self, circuit: Circuit, rules: TargetRules, found: Evaluation, verdicts: RuledVerdicts, cases: slice
    ) -> None:
        self.circuit, self.rules, self.found, self.verdicts, self.cases = circuit, rules, found, verdicts, cases
        self.truth = found.truth[rules.rows]  # (rules, cases)
        self.answered, self.certain = verdicts.answered[cases], verdicts.certain[cases]
        self.consistent = verdicts.ruling.consistent[cases]

    @cached_property
    def threats(self) -> Array:
        """(rules, cases): whether each is certain, is still open, and would change the answer if it fired.

        Where there is no answer for want of a rule that fires, every open rule would.
        """
        found = self._bound_threats() if self.rules.target.is_number else self._class_threats()
        return found & self.consistent

    @cached_property
    def provisos(self) -> Array:
        """(cases,) of text: what must hold for the verdict to stand, or ""."""
        threats = self.threats & self.answered
        texts, stated = np.full(threats.shape[1], "", object), np.zeros(threats.shape[1], int)
        for place in np.flatnonzero(threats.any(axis=1)):
            rule, cases = self.rules.rules[place], np.flatnonzero(threats[place] & (stated < MOST_STATED))
            rows = [self.circuit.rows[each] for each in _subtree(rule.condition)]
            for alike in _alike(self.found.truth[rows][:, cases] == OPEN, cases):
                texts[alike] += f"\0{self._proviso(rule, alike[0])}"
            stated += threats[place]
        worded = {key: _joined(*key) for key in set(zip(texts[stated > 0], stated[stated > 0].tolist(), strict=True))}
        texts[stated > 0] = [worded[key] for key in zip(texts[stated > 0], stated[stated > 0].tolist(), strict=True)]
        return texts

    @cached_property
    def refusals(self) -> Array:
        """(cases,) of text: why there is no answer, or ""."""
        cases, texts = np.flatnonzero(~self.answered), np.full(len(self.answered), "", object)
        rows = [self.circuit.rows[each] for each in self.circuit.book.definitions] * bool(self.rules.contradictions)
        fired = np.vstack([self.truth[:, cases], self.found.truth[rows][:, cases]]) == TRUE
        for alike in _alike(np.vstack([fired, self.consistent[cases], self.threats[:, cases].any(axis=0)]), cases):
            texts[alike] = self._refusal(alike[0])
        return texts

    def _class_threats(self) -> Array:
        rules, ruling, codes = self.rules, self.verdicts.ruling, self.verdicts.codes[self.cases]
        assert isinstance(ruling, ClassRuling)
        own_share = np.take_along_axis(ruling.shares[:, self.cases], codes[None], axis=0)[0]
        # Ruling out one rival leaves more for the others, and so may lift one above a class that a chance put first.
        exposed = (own_share > 0) & (own_share <= 0.5) & ~self.certain
        concludes, excludes = rules.concludes > 0, rules.excludes > 0
        others = (concludes.any(axis=0) & ~concludes[codes]).T
        against = excludes[codes].T | (np.logical_or.reduce(excludes)[:, None] & exposed)
        return (self.truth == OPEN) & (others | against | ~self.answered)

    def _bound_threats(self) -> Array:
        threats, values = np.zeros(self.truth.shape, bool), self.verdicts.values[self.cases]
        for threat, rule, truth in zip(threats, self.rules.rules, self.truth, strict=True):
            if isinstance(bound := rule.conclusion, Bound):
                limit = limit_of(bound, self.found)
                threat[:] = (truth != FALSE) & ~obeys(bound, values, limit) & ((truth == OPEN) | np.isnan(limit))
        return threats

    def _proviso(self, rule: Rule, case: int) -> str:
        def truth(test: Test) -> int:
            return int(self.found.truth[self.circuit.rows[test], case])

        if truth(rule.condition) != OPEN:  # it fired, but its bound is not known
            return str(rule.conclusion)
        proviso = opposite(open_part(rule.condition, truth), self.circuit.book.values)
        return f"({proviso})" if isinstance(proviso, AnyOf) else str(proviso)

    def _refusal(self, case: int) -> str:
        fired = [rule for rule, truth in zip(self.rules.rules, self.truth[:, case], strict=True) if truth == TRUE]
        if self.consistent[case]:
            yet = " on the facts that are known" * bool(self.threats[:, case].any())
            if fired:
                return f"The rules that fire{yet} do not settle {self.rules.target.name}: {_said(fired)}."
            return f"No rule fires{yet}, and this expert has no cases to go by."
        for name, row in self.rules.contradictions.items():
            if self.found.truth[row, case] == TRUE:
                rules = self.circuit.book.concluding(name)
                rules = [each for each in rules if self.found.truth[self.circuit.rows[each.condition], case] == TRUE]
                return f"Rules conflict: {_said(rules)}."
        certain = [rule for rule in fired if rule.is_certain]
        if all(isinstance(rule.conclusion, Class) and rule.conclusion.excluded for rule in certain):
            return f"The rules leave no class: {_said(certain)}."
        return f"Rules conflict: {_said(_opposed(certain))}."


def _opposed(rules: list[Rule]) -> list[Rule]:
    """Without the exclusions of classes that no rule concludes, since those are no part of the conflict."""
    classes = [rule.conclusion for rule in rules if isinstance(rule.conclusion, Class)]
    concluded = {each.code for each in classes if not each.excluded}
    return [rule for rule in rules if not isinstance(rule.conclusion, Class) or rule.conclusion.code in concluded]


def _said(rules: list[Rule]) -> str:
    """Each conclusion once, with the first rule that has it."""
    first: dict[str, int] = {}
    for rule in rules:
        first.setdefault(rule.conclusion_text, rule.number)
    return listing((f"rule {number} says {text}" for text, number in first.items()), MOST_CITED)


def _joined(conditions: str, count: int) -> str:
    stated = list(dict.fromkeys(conditions.split("\0")[1:]))
    more = count - MOST_STATED
    if len(stated) == 1 and more <= 0 and stated[0].startswith("(") and stated[0].endswith(")"):
        return stated[0][1:-1]
    rest = (
        [] if more <= 0 else ["1 more open rule does not fire" if more == 1 else f"{more} more open rules do not fire"]
    )
    return " and ".join([*stated, *rest])


def _subtree(test: Test) -> Iterator[Test]:
    yield test
    for part in parts_of(test):
        yield from _subtree(part)


def _alike(marks: Array, cases: Array) -> list[Array]:
    """The cases, in groups that have the same column of `marks` (rows, cases)."""
    if len(cases) <= 1:
        return [cases] * len(cases)
    packed = np.packbits(marks, axis=0)
    order = np.lexsort(packed)
    return np.split(cases[order], np.flatnonzero(np.diff(packed[:, order]).any(axis=0)) + 1)


def open_part(test: Test, truth: Callable[[Test], int]) -> Test:
    """An open condition, without the parts that are decided already."""
    if isinstance(test, Not):
        return Not(open_part(test.part, truth))
    if isinstance(test, AllOf | AnyOf):
        rest = (open_part(each, truth) for each in test.parts if truth(each) == OPEN)
        return all_of(rest) if isinstance(test, AllOf) else any_of(rest)
    return test
