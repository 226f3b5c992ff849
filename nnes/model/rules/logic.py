"""Conditions joined by and, or and not. Each prints itself as it could have been written."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from nnes.model.conditions import Condition, name_text, value_text
from nnes.model.rules.terms import Term

NO = "no"  # a concluded fact's value where none of its rules fires
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


@dataclass(frozen=True)
class Comparison:
    """Of two numeric terms. A `Condition` is the simpler kind, of one attribute with one value."""

    left: Term
    test: str
    right: Term

    def __str__(self) -> str:
        return f"{self.left} {self.test} {self.right}"


@dataclass(frozen=True)
class Concluded:
    """That a fact which rules conclude has a value."""

    name: str
    value: str

    def __str__(self) -> str:
        return f"{name_text(self.name)} = {value_text(self.value)}"


# These three compare by identity, so that looking one up does not hash its whole tree.
@dataclass(frozen=True, eq=False)
class Not:
    part: "Test"

    def __str__(self) -> str:
        if isinstance(self.part, Concluded):
            return f"{name_text(self.part.name)} != {value_text(self.part.value)}"
        return f"not ({self.part})"


@dataclass(frozen=True, eq=False)
class AllOf:
    parts: tuple["Test", ...]

    def __str__(self) -> str:
        return " and ".join(f"({each})" if isinstance(each, AnyOf) else str(each) for each in self.parts)


@dataclass(frozen=True, eq=False)
class AnyOf:
    parts: tuple["Test", ...]

    def __str__(self) -> str:
        return " or ".join(f"({each})" if isinstance(each, AllOf) else str(each) for each in self.parts)


Atom = Condition | Comparison | Concluded
Test = Atom | Not | AllOf | AnyOf


def all_of(parts: Iterable[Test]) -> Test:
    found = tuple(parts)
    return found[0] if len(found) == 1 else AllOf(found)


def any_of(parts: Iterable[Test]) -> Test:
    found = tuple(parts)
    return found[0] if len(found) == 1 else AnyOf(found)


def parts_of(test: Test) -> tuple[Test, ...]:
    return test.parts if isinstance(test, AllOf | AnyOf) else (test.part,) if isinstance(test, Not) else ()


def atoms(test: Test) -> Iterator[Atom]:
    if isinstance(test, Not | AllOf | AnyOf):
        for part in parts_of(test):
            yield from atoms(part)
    else:
        yield test


def opposite(test: Test, values: Mapping[str, tuple[str, ...]]) -> Test:
    """The negation as a person would put it, by De Morgan's laws. `values` has those of each concluded fact.

    It is only for wording, since a blank fails both < and >=.
    """
    match test:
        case Not():
            return test.part
        case AllOf():
            return AnyOf(tuple(opposite(each, values) for each in test.parts))
        case AnyOf():
            return AllOf(tuple(opposite(each, values) for each in test.parts))
        case Concluded():
            others = [each for each in values[test.name] if each != test.value]
            return Concluded(test.name, others[0]) if len(others) == 1 else Not(test)
        case Condition(test="=") if len(test.attribute.labels) == 2:
            return replace(test, fact=1 - test.fact)
    return replace(test, test=OPPOSITE[test.test])
