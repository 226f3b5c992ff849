"""A recipe: a table, what its owner knows, and all that is said about how to learn from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nnes.errors import RecipeError
from nnes.model.columns import Attribute
from nnes.model.rules.written import Flaw, Parsed, Place, Written, WrittenRule
from nnes.model.wording import Wording

BY_COLUMN = ("types", "orders", "wording", "values", "also", "ask_if", "raises", "lowers")


@dataclass(frozen=True)
class Finding:
    """An error in a recipe, or something that is likely to be a mistake."""

    place: Place
    message: str
    is_error: bool = True
    origin: str = ""
    line: int | None = None  # None where the recipe was not read from text

    @property
    def text(self) -> str:
        if self.line:
            return f"{self.origin}, line {self.line}: {self.message}"
        return str(Flaw("", self.place, self.message))


class FindingsError(RecipeError):
    """All the errors that were found in a recipe."""

    def __init__(self, *flaws: Finding) -> None:
        super().__init__(*flaws)
        self.flaws = flaws

    def __str__(self) -> str:
        return "\n".join(each.text for each in self.flaws)


@dataclass(frozen=True)
class Recipe:
    table: Any = None  # a file's path, a database's URL, or a table in memory
    name: str = ""
    about: str = ""
    target: tuple[str, ...] = ()  # none means the last column
    ignore: tuple[str, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # fields of Reading
    settings: Mapping[str, Any] = field(default_factory=dict)  # fields of Settings
    # None where they are left out. Teaching then keeps the expert's own.
    rules: tuple[WrittenRule, ...] | None = None
    formulas: Mapping[str, Parsed] | None = None
    # These are by column.
    types: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # values from least to most
    wording: Mapping[str, Wording] = field(default_factory=dict)
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # for every listed column, if only none
    also: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # other spellings, each with its value
    ask_if: Mapping[str, Parsed] = field(default_factory=dict)
    raises: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # classes, or the names of value targets
    lowers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    declared: Mapping[str, Attribute] = field(default_factory=dict)  # facts that only an earlier version's rules read
    # Where it was read from.
    origin: str = field(default="", compare=False)
    lines: Mapping[Place, int] = field(default_factory=dict, compare=False)

    @property
    def written(self) -> Written:
        return Written(self.rules or (), self.formulas or {}, self.ask_if)

    @property
    def columns(self) -> list[str]:
        """Those that it says anything about."""
        return list(dict.fromkeys(name for key in ("values", *BY_COLUMN) for name in getattr(self, key)))

    def renamed(self, name_of: Callable[[str], str]) -> "Recipe":
        """With its columns under other names."""
        by_column: dict[str, Any] = {
            key: {name_of(name): said for name, said in getattr(self, key).items()} for key in BY_COLUMN
        }
        lines = {
            ("columns", name_of(str(place[1])), *place[2:]) if place[0] == "columns" and place[1:] else place: line
            for place, line in self.lines.items()
        }
        return replace(self, lines=lines, **by_column)

    def finding(self, place: Place, message: str, is_error: bool = True) -> Finding:
        """With the line of the place, or else of the nearest key above it."""
        above = (place[:length] for length in range(len(place), 0, -1))
        line = next((self.lines[each] for each in above if each in self.lines), None)
        return Finding(place, message, is_error, self.origin, line)

    def findings(self, flaws: Iterable[Flaw]) -> list[Finding]:
        return [self.finding(each.place, each.message, each.is_error) for each in flaws]

    def fault(self, place: Place, message: str) -> FindingsError:
        return FindingsError(self.finding(place, message))
