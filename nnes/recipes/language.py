"""The keys of a recipe that are in the language of rules: `rules`, `formulas` and `ask_if`."""

from collections.abc import Mapping

from nnes.model.rules.written import Flaw, Parsed, Place, RuleError, WrittenRule
from nnes.options import Kind
from nnes.recipes.recall import parse_share
from nnes.recipes.typed_yaml import Keys, Typed

RULE_KEYS = ("if", "then", "chance", "because")
CHANCE = Kind("above 0 and at most 1, such as 0.7 or 70%", parse_share)


class Language:
    """Parses each text, and gathers the syntax errors, so that all are reported at once."""

    def __init__(self) -> None:
        self.flaws: list[Flaw] = []

    def rules(self, section: Typed) -> tuple[WrittenRule, ...] | None:
        if section.is_left_out:
            return None
        return tuple(self._rule(entry, position) for position, entry in enumerate(section.entries()))

    def formulas(self, section: Typed) -> dict[str, Parsed] | None:
        if section.is_left_out:
            return None
        return {name: self._parsed(text, ("formulas", name)) for name, text in section.items()}

    def ask_if(self, columns: Mapping[str, Keys]) -> dict[str, Parsed]:
        return {
            name: self._parsed(column["ask_if"], ("columns", name, "ask_if"))
            for name, column in columns.items()
            if column["ask_if"].text()
        }

    def _rule(self, entry: Typed, position: int) -> WrittenRule:
        keys = entry.keys(RULE_KEYS)
        if not (keys["if"].text() and keys["then"].text()):
            raise entry.fault("a rule needs both 'if' and 'then', one under the other.")
        condition, conclusion = (self._parsed(keys[key], ("rules", position, key)) for key in ("if", "then"))
        chance = keys["chance"].parsed(CHANCE) if keys["chance"].text() else 1.0
        return WrittenRule(condition, conclusion, chance, keys["because"].text())

    def _parsed(self, typed: Typed, place: Place) -> Parsed:
        from nnes.model.rules.grammar import parse  # late, because most recipes have no rules

        try:
            return parse(typed.text(), place)
        except RuleError as error:
            self.flaws += error.flaws
            return Parsed(typed.text(), ())
