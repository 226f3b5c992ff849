"""What a rule concludes: a class, not a class, a bound on a value, or a fact for other rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from nnes.cells import Labels, excerpt, fold
from nnes.model.conditions import name_text, value_text
from nnes.model.rules.binding import BindingError, ConcludedFact, Scope, code_of, is_name, literal
from nnes.model.rules.logic import MIRRORED, NO, Concluded, Test
from nnes.model.rules.terms import Formula, Term
from nnes.model.rules.written import TESTS, Tree
from nnes.model.targets import Target

FORMS = "A conclusion is like fault = leak, fault != leak, peak >= 100 or overheating = yes; join several with and."


@dataclass(frozen=True, eq=False)
class Class:
    target: Target
    code: int
    excluded: bool = False  # the class is ruled out

    def __str__(self) -> str:
        label = value_text(self.target.labels[self.code])
        return f"{name_text(self.target.name)} {'!=' if self.excluded else '='} {label}"


@dataclass(frozen=True, eq=False)
class Bound:
    target: Target
    test: str  # = bounds the value on both sides
    limit: Term

    @property
    def is_lower(self) -> bool:
        return not self.test.startswith("<")

    @property
    def is_upper(self) -> bool:
        return not self.test.startswith(">")

    def __str__(self) -> str:
        return f"{name_text(self.target.name)} {self.test} {self.limit}"


Conclusion = Class | Bound | Concluded


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule with one conclusion. One that was written with several becomes as many, with the same number."""

    number: int  # its place in the recipe, from 1
    condition: Test
    conclusion: Conclusion
    chance: float = 1.0
    because: str = ""

    @property
    def is_certain(self) -> bool:
        return self.chance == 1

    @cached_property
    def conclusion_text(self) -> str:
        return str(self.conclusion)

    def as_dict(self) -> dict[str, object]:
        texts = {"if": str(self.condition), "then": self.conclusion_text}
        return {"rule": self.number, **texts, "chance": self.chance, "because": self.because}

    def __str__(self) -> str:
        return f"if {self.condition} then {self.conclusion}"


def concluded_facts(scope: Scope, conclusions: Iterable[Tree]) -> list[ConcludedFact]:
    """The names that conclusions introduce, each with its values."""
    names: dict[str, str] = {}  # the first spelling of each
    values: dict[str, list[str]] = {}
    for tree in (clause for each in conclusions for clause in _clauses(each)):
        if tree[0] in TESTS and is_name(tree[1]) and not scope.find(tree[1]) and not scope.find(tree[2]):
            own = values.setdefault(names.setdefault(fold(tree[1][1]), tree[1][1]), [NO])
            if (value := literal(tree[2])) and Labels(own).find(value) is None:
                own.append(value)
    return [ConcludedFact(name, tuple(labels)) for name, labels in values.items()]


def bind_conclusions(scope: Scope, tree: Tree) -> Iterator[Conclusion]:
    for clause in _clauses(tree):
        match clause:
            case ("in", subject, *values):
                target = _class_target(scope, subject)
                kept = {code_of(target, value) for value in values}
                yield from (Class(target, code, excluded=True) for code in range(target.width) if code not in kept)
            case ("not", ("in" | "=", subject, *values)):
                target = _class_target(scope, subject)
                yield from (Class(target, code_of(target, value), excluded=True) for value in values)
            case (test, left, right) if test in TESTS:
                mirrored = isinstance(scope.find(right), Target) and not isinstance(scope.find(left), Target)
                yield _simple(scope, *((right, MIRRORED[test], left) if mirrored else (left, test, right)))
            case _:
                raise BindingError("type", FORMS)


def _clauses(tree: Tree) -> list[Tree]:
    return [clause for part in tree[1:] for clause in _clauses(part)] if tree[0] == "and" else [tree]


def _class_target(scope: Scope, tree: Tree) -> Target:
    found = scope.find(tree)
    if not isinstance(found, Target) or found.is_number:
        raise BindingError("type", f"Only the classes of a target can be ruled out. {FORMS}")
    return found


def _simple(scope: Scope, left: Tree, test: str, right: Tree) -> Conclusion:
    found = scope.find(left)
    if isinstance(found, Target):
        if found.is_number and test != "!=":
            return Bound(found, test, scope.term(right))
        if found.labels and test in ("=", "!="):
            return Class(found, code_of(found, right), excluded=test == "!=")
        legal = "=, <= or >=" if found.is_number else "= or !="
        raise BindingError("type", f"{found.name} cannot be concluded with {test}. Use {legal}.")
    if isinstance(found, ConcludedFact) and test == "=" and (value := literal(right)):
        code = Labels(found.labels).find(value)
        if code is not None:
            return Concluded(found.name, found.labels[code])
    if is_name(left) and (found is None or isinstance(found, ConcludedFact)):
        targets = ", ".join(name for name, each in scope.named.items() if isinstance(each, Target))
        fix = "Any other name takes = and one value, as in overheating = yes. For a sum, use a formula."
        raise BindingError("name", f"'{excerpt(left[1])}' is not what this expert answers ({targets}). {fix}")
    if found:
        what = "a formula" if isinstance(found, Formula) else "a fact that the user gives"
        raise BindingError("name", f"{left[1]} is {what}, so no rule can conclude it. Conclude a new name.")
    raise BindingError("type", FORMS)
