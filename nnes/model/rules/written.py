"""Rules and formulas as plain data: each text beside its syntax tree. This is the form in which they are stored.

A tree is a tuple of its kind and its operands: `heat > 90` is (">", ("word", "heat"), ("word", "90")).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nnes.errors import RecipeError

MOST_CHARACTERS = 2000  # in one condition, conclusion or formula
MOST_DEPTH = 50  # of its tree
MOST_RULES = 1000
MOST_FORMULAS = 100

LEAVES = ("word", "name", "text")  # bare, in backticks, and in quotes
TESTS = ("=", "!=", "<", "<=", ">", ">=")
FUNCTIONS = ("abs", "sqrt", "exp", "log", "log10", "min", "max")
_ANY = range(2, MOST_CHARACTERS)
OPERANDS = (  # how many each kind of tree takes
    dict.fromkeys(["not", "negative", *FUNCTIONS], range(1, 2))
    | dict.fromkeys([*TESTS, "+", "-", "*", "/", "^"], range(2, 3))
    | dict.fromkeys(["and", "or", "in", "min", "max"], _ANY)
)

Tree = tuple[Any, ...]
# The way to a text in a recipe: ("rules", 0, "if"), ("formulas", "power") or ("columns", "fan_speed", "ask_if").
Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Flaw:
    """Something that is wrong with what was written, or is likely to be."""

    kind: str  # errors: syntax, limit, name, value, type, cycle; warnings: conflict, never, unread
    place: Place
    message: str

    @property
    def is_error(self) -> bool:
        return self.kind not in ("conflict", "never", "unread")

    def __str__(self) -> str:
        match self.place:
            case ("rules", int(position), *_):
                return f"Rule {position + 1}: {self.message}"
            case ("formulas", name):
                return f"The formula {name}: {self.message}"
            case ("columns", name, key):
                return f"The {key} of {name}: {self.message}"
        return self.message


class RuleError(RecipeError):
    """Rules or formulas cannot be used as they are written."""

    def __init__(self, *flaws: Flaw) -> None:
        super().__init__(*flaws)
        self.flaws = flaws

    def __str__(self) -> str:
        return "\n".join(map(str, self.flaws))


@dataclass(frozen=True)
class Parsed:
    text: str
    tree: Tree


@dataclass(frozen=True)
class WrittenRule:
    condition: Parsed
    conclusion: Parsed
    chance: float = 1.0  # 1 for a certain rule
    because: str = ""


@dataclass(frozen=True)
class Written:
    """All of an expert's rules and formulas. It is false where there are none."""

    rules: tuple[WrittenRule, ...] = ()
    formulas: Mapping[str, Parsed] = field(default_factory=dict)
    ask_if: Mapping[str, Parsed] = field(default_factory=dict)  # by column
    without_cases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by target: classes never learned

    def __bool__(self) -> bool:
        return bool(self.rules or self.formulas or self.ask_if or self.without_cases)

    def texts(self) -> Iterator[tuple[Place, Parsed]]:
        for position, rule in enumerate(self.rules):
            yield ("rules", position, "if"), rule.condition
            yield ("rules", position, "then"), rule.conclusion
        yield from ((("formulas", name), each) for name, each in self.formulas.items())
        yield from ((("columns", name, "ask_if"), each) for name, each in self.ask_if.items())

    def words(self) -> set[str]:
        """Every name, value and number that is mentioned, as it was spelt."""
        return set(words_in(parsed.tree for _, parsed in self.texts()))


def words_in(trees: Iterable[Tree]) -> Iterator[str]:
    for kind, *operands in trees:
        yield from operands if kind in LEAVES else words_in(operands)


def checked_tree(data: Any, place: Place = (), depth: int = 0) -> Tree:
    """Nested lists or tuples as a tree, once they are known to be one that is within the limits."""
    if depth > MOST_DEPTH:
        advice = "Split it into formulas or concluded facts."
        raise RuleError(Flaw("limit", place, f"It is nested more than {MOST_DEPTH} deep. {advice}"))
    match data:
        case [str(kind), str(text)] if kind in LEAVES:
            return kind, text
        case [str(kind), *operands] if len(operands) in OPERANDS.get(kind, ()):
            return kind, *(checked_tree(each, place, depth + 1) for each in operands)
    raise RuleError(Flaw("syntax", place, "Its stored tree is damaged."))
