"""Rules and formulas in an ONNX graph. It follows `model/rules/` step for step, in doubles.

A case that lacks a fact which the answer could depend on is left unanswered, as is one on which rules conflict.
"""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import compress

import numpy as np

from nnes.arrays import Array
from nnes.exchange.onnx_graph import DOUBLE, FIRST_AXIS, FLOAT, INTEGER, Graph, Tensor
from nnes.model.columns import LARGEST
from nnes.model.conditions import Condition, blank_of
from nnes.model.model import Model
from nnes.model.rules.circuit import FALSE, OPEN, ROUNDING, TRUE, Circuit, on_blank
from nnes.model.rules.conclusions import Bound
from nnes.model.rules.logic import AllOf, Comparison, Concluded, Not, Test, parts_of
from nnes.model.rules.rulings import LEAST_BELIEF, TargetRules
from nnes.model.rules.terms import Fact, Formula, Number, Term

OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "^": "Pow", "negative": "Neg", "log10": "Log"}
TESTS = {"=": "Equal", "!=": "Equal", "<": "Less", "<=": "LessOrEqual", ">": "Greater", ">=": "GreaterOrEqual"}


def _double(number: float) -> Array:
    return np.array(number, np.float64)


ZERO, ONE, NAN = _double(0), _double(1), _double(np.nan)


class RuleGraph:
    """Every tensor is (cases,) of doubles, unless its shape is given."""

    def __init__(self, node: Graph, expert: Model, codes: dict[str, Tensor]) -> None:
        """`codes` has each category's label as its position, or NaN."""
        assert expert.rule_engine
        self.node, self.expert, self.book, self.codes = node, expert, expert.rulebook, codes
        self.circuit: Circuit = expert.rule_engine.circuit
        self.rules = {each.target.name: each for each in expert.rule_engine.per_target}
        self._truth, self._fact, self._formula = cache(self._new_truth), cache(self._new_fact), cache(self._new_formula)
        needed = np.flatnonzero(expert.needed).tolist() or [0]
        gaps = reduce(lambda one, other: node("Or", one, other), (node("IsNaN", self._fact(each)) for each in needed))
        self._zeros, self.void = node("Where", gaps, ZERO, ZERO), node("Where", gaps, NAN, ZERO)
        names = self.book.upstream(
            [*self.rules, *(each.name for each in compress(expert.features, expert.encoding.used))]
        )
        for name in (name for name in self.book.order if name in names):  # in order, to keep the recursion shallow
            if name in self.book.formulas:
                self._formula(name)
            for value in self.book.values.get(name, ()):
                self._truth(Concluded(name, value))

    def formula_inputs(self) -> dict[str, Tensor]:
        """The formulas that the network reads, within their learned ranges."""
        node, inputs = self.node, {}
        for attribute in (self.expert.features[each] for each in self.book.computed if self.expert.encoding.used[each]):
            value = self._formula(attribute.name)
            clipped = node("Min", node("Max", value, _double(attribute.low)), _double(attribute.high))
            inputs[attribute.name] = node("Where", node("IsNaN", value), _double(attribute.typical), clipped)
        return inputs

    def classes(self, target: str, odds: Tensor) -> tuple[Tensor, Tensor]:
        """Float odds (classes, cases) within the rules; and floats that are NaN where there is no answer, else 0."""
        node, rules = self.node, self.rules[target]
        unlearned = self.book.written.without_cases.get(target, ())
        learned = np.array([[label not in unlearned] for label in rules.target.labels], float)
        fired = self._stack([self._fired(rule.condition) for rule in rules.rules] or [self._zeros])
        concludes, excludes, log_rests = (
            node("MatMul", each if each.size else np.zeros((len(each), 1)), fired)
            for each in (rules.concludes, rules.excludes, rules.log_rests)
        )
        concluded = node("Sign", concludes)
        against = node("Sum", node("Sub", self._total(concluded), concluded), excludes, self._contradictions(rules))
        allowed = node("Sub", ONE, node("Sign", against))
        shares = node("Mul", node("Sub", ONE, node("Exp", log_rests)), allowed)
        shares = node("Div", shares, node("Max", self._total(shares), ONE))
        beliefs = node("Mul", self._normalised(node("Cast", odds, to=DOUBLE)), learned)
        kept = self._normalised(node("Mul", node("Max", beliefs, _double(LEAST_BELIEF)), allowed))
        ruled = node("Add", shares, node("Mul", kept, node("Max", node("Sub", ONE, self._total(shares)), ZERO)))
        answered = node("Greater", self._total(allowed), ZERO)
        if not self.expert.has_network:
            answered = node("Or", node("Equal", self._total(allowed), ONE), node("Greater", self._total(shares), ZERO))
        return node("Cast", ruled, to=FLOAT), self._void_unless(answered)

    def bounds(self, target: str) -> tuple[Tensor, Tensor, Tensor]:
        """The least and the greatest value that the rules allow; and floats that are NaN where there is no answer."""
        node, rules = self.node, self.rules[target]
        low, high = (node("Add", self._zeros, _double(end)) for end in (-np.inf, np.inf))
        for rule in rules.rules:
            bound = rule.conclusion
            assert isinstance(bound, Bound)
            limit = self._term(bound.limit)
            binds = node(
                "And", self._is_true(rule.condition), node("LessOrEqual", node("Abs", limit), _double(LARGEST))
            )
            if bound.test in ("<", ">"):  # by about the least step that a double can take
                step = node("Max", node("Mul", node("Abs", limit), _double(np.finfo(float).eps)), _double(1e-300))
                limit = node("Add" if bound.is_lower else "Sub", limit, step)
            low = node("Where", binds, node("Max", low, limit), low) if bound.is_lower else low
            high = node("Where", binds, node("Min", high, limit), high) if bound.is_upper else high
        fits = node("LessOrEqual" if self.expert.has_network else "Equal", low, high)
        return low, high, self._void_unless(node("And", fits, node("Equal", self._contradictions(rules), ZERO)))

    def _void_unless(self, answered: Tensor) -> Tensor:
        return self.node("Cast", self.node("Where", answered, self.void, NAN), to=FLOAT)

    def _contradictions(self, rules: TargetRules) -> Tensor:
        """How many of the concluded facts that a target rests on have two values."""
        tests = [self.circuit.contradictions[name] for name in rules.contradictions]
        return self.node("Sum", self._zeros, *map(self._fired, tests))

    def _is_true(self, test: Test) -> Tensor:
        return self.node("Equal", self._truth(test), _double(TRUE))

    def _fired(self, test: Test) -> Tensor:
        return self.node("Cast", self._is_true(test), to=DOUBLE)

    def _new_truth(self, test: Test) -> Tensor:
        if isinstance(test, Concluded):
            return self._truth(self.book.definitions[test])
        if isinstance(test, Condition):
            truth = self._tested(self._fact(test.index), test.test, _double(test.fact))
            return truth if test.test in ("=", "!=") else self._unless_blank(truth, [test.index], test.test)
        if isinstance(test, Comparison):
            return self._compared(test)
        parts = list(map(self._truth, parts_of(test))) or [self.node("Add", self._zeros, _double(FALSE))]
        return self.node("Neg" if isinstance(test, Not) else "Min" if isinstance(test, AllOf) else "Max", *parts)

    def _tested(self, left: Tensor, test: str, right: Array) -> Tensor:
        yes, no = (FALSE, TRUE) if test == "!=" else (TRUE, FALSE)
        return self.node("Where", self.node(TESTS[test], left, right), _double(yes), _double(no))

    def _compared(self, comparison: Comparison) -> Tensor:
        node, left = self.node, self._term(comparison.left)
        difference = node("Sub", left, self._term(comparison.right))
        size = node("Abs", difference)
        is_rounding = node("Less", size, node("Mul", node("Abs", left), _double(ROUNDING)))
        truth = self._tested(node("Where", is_rounding, ZERO, difference), comparison.test, ZERO)
        truth = node("Where", node("Less", size, _double(np.inf)), truth, _double(OPEN))
        return self._unless_blank(truth, self.book.parts(comparison.left, comparison.right), comparison.test)

    def _unless_blank(self, truth: Tensor, features: Sequence[int], test: str) -> Tensor:
        for index in (each for each in features if self.expert.features[each].blank):
            is_blank = self.node("Equal", self._fact(index), _double(blank_of(self.expert.features[index])))
            truth = self.node("Where", is_blank, _double(on_blank(test)), truth)
        return truth

    def _new_fact(self, index: int) -> Tensor:
        node, attribute = self.node, self.expert.features[index]
        if attribute.labels:
            return node("Cast", self.codes[attribute.name], to=DOUBLE)
        is_infinite = node("Greater", node("Abs", attribute.name), _double(LARGEST))
        given = node("Where", node("IsNaN", attribute.name), _double(attribute.gap), attribute.name)
        return node("Where", is_infinite, NAN, given)

    def _new_formula(self, name: str) -> Tensor:
        return self._term(self.book.formulas[name])

    def _term(self, term: Term) -> Tensor:
        node = self.node
        if isinstance(term, Number):
            return node("Add", self._zeros, _double(term.value))
        if isinstance(term, Formula):
            return self._formula(term.name)
        if isinstance(term, Fact):
            return self._number(term)
        operands = list(map(self._term, term.operands))
        result = node(OPERATORS.get(term.sign, term.sign.capitalize()), *operands)
        for operand in operands if term.sign in ("min", "max") else ():  # a runtime may lose a NaN in these
            result = node("Where", node("IsNaN", operand), NAN, result)
        return node("Div", result, _double(np.log(10))) if term.sign == "log10" else result

    def _number(self, term: Fact) -> Tensor:
        node, fact = self.node, self._fact(term.index)
        if not term.attribute.labels:
            return node("Where", node("Equal", fact, _double(np.inf)), NAN, fact)
        code = node("Where", node("IsNaN", fact), _double(len(term.attribute.labels)), fact)
        return node("Gather", term.numbers, node("Cast", code, to=INTEGER))

    def _stack(self, rows: Sequence[Tensor]) -> Tensor:
        return self.node("Concat", *(self.node("Unsqueeze", row, FIRST_AXIS) for row in rows), axis=0)

    def _total(self, rows: Tensor) -> Tensor:
        return self.node("ReduceSum", rows, FIRST_AXIS, keepdims=0)

    def _normalised(self, rows: Tensor) -> Tensor:
        return self.node("Div", rows, self.node("Max", self._total(rows), _double(LEAST_BELIEF)))
