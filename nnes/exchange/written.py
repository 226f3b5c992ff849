"""The stored form of rules and formulas. Each text has its syntax tree beside it, so that answering needs no parser."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from nnes.exchange.plain import FormatError, require
from nnes.model.model import Model
from nnes.model.rules import written


class Parsed(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=written.MOST_CHARACTERS)]
    tree: list[Any]

    def read(self) -> written.Parsed:
        try:
            return written.Parsed(self.text, written.checked_tree(self.tree))
        except written.RuleError as error:
            raise FormatError(f"a rule or formula cannot be read: {error}") from None


class Rule(Struct, forbid_unknown_fields=True):
    condition: Parsed
    conclusion: Parsed
    chance: Annotated[float, Meta(gt=0, le=1)]
    because: str


class Written(Struct, forbid_unknown_fields=True):
    rules: tuple[Rule, ...] = ()
    formulas: dict[str, Parsed] = field(default_factory=dict)
    ask_if: dict[str, Parsed] = field(default_factory=dict)
    without_cases: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def read(self) -> written.Written:
        return written.Written(
            tuple(
                written.WrittenRule(each.condition.read(), each.conclusion.read(), each.chance, each.because)
                for each in self.rules
            ),
            {name: each.read() for name, each in self.formulas.items()},
            {name: each.read() for name, each in self.ask_if.items()},
            self.without_cases,
        )


def check_rules(expert: Model) -> None:
    """Raise a FormatError unless the rules and formulas fit the expert's columns."""
    computed = {each.name for each in expert.features if each.origin == "formula"}
    require(computed <= expert.written.formulas.keys(), "an attribute is a formula that is not there")
    require(expert.has_network or expert.written.rules, "it has neither a network nor rules")
    require(expert.has_network or not expert.encoding.size, "its network has no background")
    try:
        if expert.written:
            _ = expert.rulebook
    except written.RuleError as error:
        raise FormatError(f"its rules do not fit its columns: {error}") from None
