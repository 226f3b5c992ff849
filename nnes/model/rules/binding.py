"""Name resolution: syntax trees become conditions and terms about an expert's own columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from nnes.cells import Labels, are_numbers, excerpt
from nnes.errors import FactError, choices
from nnes.model.columns import BLANK, LARGEST, Attribute, Column
from nnes.model.conditions import Condition
from nnes.model.rules.logic import MIRRORED, AllOf, AnyOf, Comparison, Concluded, Not, Test, any_of
from nnes.model.rules.terms import OPERATIONS, Fact, Formula, Number, Operation, Term
from nnes.model.rules.written import LEAVES, TESTS, Tree
from nnes.model.targets import Target

NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
EQUALITY = ("=", "!=")


class BindingError(Exception):
    """A flaw whose place is not yet known."""

    def __init__(self, kind: str, message: str) -> None:
        self.kind, self.message = kind, message


@dataclass(frozen=True)
class ConcludedFact:
    name: str
    labels: tuple[str, ...]


Named = Fact | Formula | ConcludedFact | Target


class Scope:
    """All that a name can stand for."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        targets: Sequence[Target],
        formulas: Collection[str],
        concluded: Collection[ConcludedFact] = (),
        ignored: Mapping[str, str] | None = None,
    ) -> None:
        self.named: dict[str, Named] = {each.name: Fact(index, each) for index, each in enumerate(attributes)}
        self.named |= {name: Formula(name) for name in formulas}
        self.named |= {each.name: each for each in concluded}
        self.named |= {each.name: each for each in targets}
        self._names, self._ignored = Labels(self.named), ignored or {}
        self._place = cache(self._names.find)  # most values are looked up too, and a miss is slow

    def find(self, tree: Tree) -> Named | None:
        """What a name stands for. None for an unknown name, and for any other tree."""
        if not is_name(tree) or (place := self._place(tree[1])) is None:
            return None
        return self.named[self._names.labels[place]]

    def test(self, tree: Tree) -> Test:
        match tree:
            case ("and" | "or" as kind, *parts):
                return (AllOf if kind == "and" else AnyOf)(tuple(map(self.test, parts)))
            case ("not", part):
                return Not(self.test(part))
            case ("in", subject, *values):
                return any_of(self._comparison(subject, "=", value) for value in values)
            case (test, left, right) if test in TESTS:
                return self._comparison(left, test, right)
        subject = f"'{excerpt(tree[1])}'" if tree[0] in LEAVES else "A sum"
        raise BindingError("type", f"{subject} is not a condition. Compare it, as in fan = stopped or heat > 90.")

    def term(self, tree: Tree) -> Term:
        kind, *operands = tree
        if (number := _number(tree)) is not None:
            return Number(number)
        if kind in OPERATIONS:
            return Operation(kind, tuple(map(self.term, operands)))
        if kind not in LEAVES:
            raise BindingError("type", "A condition stands where a number is needed.")
        found = self._required(tree)
        if isinstance(found, Formula) or (isinstance(found, Fact) and _is_numeric(found.attribute)):
            return found
        raise BindingError("type", f"{tree[1]} is not a number, so it cannot be used in a sum or compared with one.")

    def _comparison(self, left: Tree, test: str, right: Tree) -> Test:
        if self.find(left) is None and self.find(right) and literal(left) and not is_name(left):
            left, test, right = right, MIRRORED[test], left
        subject = self._required(left) if is_name(left) else None
        if isinstance(subject, ConcludedFact):
            if test not in EQUALITY:
                raise BindingError("type", f"{subject.name} is concluded by rules, so only = and != can test it.")
            concluded = Concluded(subject.name, subject.labels[code_of(Column(subject.name, subject.labels), right)])
            return concluded if test == "=" else Not(concluded)
        if isinstance(subject, Fact) and (condition := self._condition(subject, test, right)):
            return condition
        return Comparison(self.term(left), test, self.term(right))

    def _condition(self, subject: Fact, test: str, right: Tree) -> Condition | None:
        """The comparison of one attribute with one value; None where it is one of numeric terms."""
        attribute, text = subject.attribute, literal(right)
        condition = Condition(subject.index, attribute, test, BLANK)
        if attribute.is_number:
            if text in ("", "blank") and not self.find(right):
                return _blank_test(condition)
            if text is None or self.find(right) or (is_name(right) and not text[0].isdigit()):
                return None
            return replace(condition, fact=_parsed_number(attribute, text, _number(right)))
        if _is_numeric(attribute) and (test not in EQUALITY or text is None or self.find(right)):
            return None
        if test not in EQUALITY and not attribute.ordered:
            fix = "Use =, != or in, or give the column an order."
            raise BindingError("type", f"The values of {attribute.name} have no order, so {test} means nothing. {fix}")
        return replace(condition, fact=float(code_of(attribute, right)))

    def _required(self, tree: Tree) -> Named:
        found, name = self.find(tree), tree[1]
        if isinstance(found, Target):
            fix = "Conclude a fact of another name, and test that."
            raise BindingError("name", f"{found.name} is what this expert answers, so it cannot be read. {fix}")
        if found is None and name in self._ignored:
            fix = "Give it a type, so that it is kept."
            raise BindingError("name", f"{name} was set aside ({self._ignored[name]}), so it cannot be read. {fix}")
        if found is None:
            hint = " To subtract, put spaces around the minus." * ("-" in name)
            hint += " A name goes in `backticks`, not in quotes." * (tree[0] == "text")
            raise BindingError("name", f"Nothing is called '{excerpt(name)}'.{hint} {choices(name, self.named)}")
        return found


def is_name(tree: Tree) -> bool:
    return tree[0] == "name" or (tree[0] == "word" and not NUMBER.fullmatch(tree[1].removesuffix("%")))


def literal(tree: Tree) -> str | None:
    """A tree's text, if it can be read as one value."""
    match tree:
        case ("negative", ("word", str(text))) if text[:1].isdigit() or text[:1] == ".":
            return f"-{text}"
        case (kind, str(text)) if kind in LEAVES:
            return text
    return None


def code_of(column: Column, tree: Tree) -> int:
    """The position of the label that a tree spells."""
    if (text := literal(tree)) is None:
        raise BindingError("value", f'{column.name} takes a value, not a sum. Put an awkward value in "quotes".')
    code = column.finder.find(text)
    if code is None and text == "blank":
        code = column.finder.find("")
    if code is None:
        declare = " A class with no cases must be declared among its values." * isinstance(column, Target)
        message = f"{column.name} has no value '{excerpt(text)}'. {choices(text, column.labels)}{declare}"
        raise BindingError("value", message)
    return code


def _is_numeric(attribute: Attribute) -> bool:
    return attribute.is_number or are_numbers(attribute.labels)


def _number(tree: Tree) -> float | None:
    """A number with a decimal point, whatever mark the cases were written with."""
    text = literal(tree) if tree[0] in ("word", "negative") else None
    if text is None or not NUMBER.fullmatch(digits := text.removeprefix("-").removesuffix("%")):
        return None
    if float(digits) > LARGEST:
        raise BindingError("value", f"{excerpt(text)} is too large: numbers go up to {LARGEST:g}.")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _parsed_number(attribute: Attribute, text: str, number: float | None) -> float:
    """A threshold is read as a fact of its attribute would be, so it may have a unit or a percent sign."""
    try:
        fact = attribute.parse(text if number is None or text.endswith("%") else number)
    except FactError as error:
        raise BindingError("value", str(error)) from None
    if not abs(fact) <= LARGEST:
        raise BindingError("value", f"'{excerpt(text)}' stands for a missing {attribute.name}, not for a number.")
    return float(fact)


def _blank_test(condition: Condition) -> Condition:
    name = condition.attribute.name
    if condition.test not in EQUALITY:
        raise BindingError("type", "Only = and != can test for a blank.")
    if not condition.attribute.blank:
        raise BindingError("value", f"{name} is never blank: too few cases leave it empty, so empty means unknown.")
    return condition
