"""A recipe's wording and rules as the fields of a form. Each field is known by its place in the recipe."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from starlette.datastructures import FormData

from nnes.expert import Expert
from nnes.model.columns import plain
from nnes.model.rules.grammar import parse
from nnes.model.rules.written import MOST_FORMULAS, MOST_RULES, Flaw, Parsed, Place, RuleError, WrittenRule
from nnes.model.wording import Wording
from nnes.recipes.from_expert import recipe_of
from nnes.recipes.language import CHANCE
from nnes.recipes.recipe import Finding, Recipe
from nnes.web.owner.context import text

MOST_COLUMNS = 100  # the most important ones are offered, and the others keep their wording
MOST_VALUES = 100
LISTS = {"rules": ("if", "then", "because", "chance"), "formulas": ("name", "term")}  # each entry's fields
LONGEST = {"rules": MOST_RULES + 1, "formulas": MOST_FORMULAS + 1}


class Field(NamedTuple):
    name: str
    id: str
    value: str
    error: str


def field_name(*place: str | int) -> str:
    return json.dumps(place)


@dataclass
class RecipeForm:
    expert: Expert
    recipe: Recipe  # as the expert has it
    texts: dict[Place, str]
    errors: dict[Place, str] = field(default_factory=dict)

    @classmethod
    def of(cls, expert: Expert) -> "RecipeForm":
        form = cls(expert, recipe_of(expert), {})
        form.texts = dict(form._stored())
        return form

    def as_sent(self, sent: FormData) -> "RecipeForm":
        """An entry of a list that was left empty is dropped, which is how a rule is removed."""
        kept = {place: value for place, value in self.texts.items() if place[0] not in LISTS}
        texts = kept | {place: text(sent, field_name(*place)) for place in kept if field_name(*place) in sent}
        for key, parts in LISTS.items():
            entries = ([text(sent, field_name(key, at, part)) for part in parts] for at in range(LONGEST[key]))
            texts |= _entries(key, filter(any, entries))
        return replace(self, texts=texts, errors={})

    @property
    def attributes(self) -> list[str]:
        """Those that are offered, in the table's order."""
        offered = set(list(self.expert.importance())[:MOST_COLUMNS]) | set(self.recipe.declared)
        return [name for name in self.recipe.values if name in offered and name not in self.recipe.target]

    def values(self, column: str) -> tuple[str, ...]:
        return self.recipe.values[column][:MOST_VALUES]

    def count(self, key: str) -> int:
        return sum(place[0] == key for place in self.texts) // len(LISTS[key])

    def field(self, *place: str | int) -> Field:
        name = field_name(*place)
        return Field(name, f"f{name.encode().hex()}", self.texts.get(place, ""), self.errors.get(place, ""))

    def has_errors(self, *start: str | int) -> bool:
        return any(place[: len(start)] == start for place in self.errors)

    def mark(self, flaws: Iterable[Flaw | Finding]) -> None:
        """Put each error beside its field, where it has one."""
        formulas = {("formulas", self.texts["formulas", at, "name"]): at for at in range(self.count("formulas"))}
        for flaw in flaws:
            place = ("formulas", formulas[flaw.place], "term") if flaw.place in formulas else flaw.place
            place = (*place, "if") if len(place) == 2 and place[0] == "rules" else place
            if flaw.is_error and place in self.texts:
                self.errors.setdefault(place, flaw.message)

    def edited(self) -> Recipe:
        """The recipe that the fields give. It is of no use if that leaves any `errors`."""
        columns, texts = [*self.attributes, *self.recipe.target], self.texts
        ask_if = {name: each for name, each in self.recipe.ask_if.items() if name not in columns}
        ask_if |= {name: self._parsed("columns", name, "ask_if") for name in columns if self._said(name, "ask_if")}
        recipe = replace(
            self.recipe,
            table=None,
            about=texts["about",],
            wording={**self.recipe.wording, **{name: self._wording(name) for name in columns}},
            rules=tuple(map(self._rule, range(self.count("rules")))),
            formulas=self._formulas(),
            ask_if=ask_if,
        )
        return self._with_new_fact(self._with_new_classes(recipe))

    def _stored(self) -> Iterator[tuple[Place, str]]:
        recipe = self.recipe
        yield ("about",), recipe.about
        for name in [*self.attributes, *recipe.target]:
            words = self.expert.words(name)
            asked = recipe.ask_if[name].text if name in recipe.ask_if else ""
            for key, said in {"question": words.question, "unit": words.unit, "ask_if": asked}.items():
                yield ("columns", name, key), said
            for value in self.values(name):
                yield ("columns", name, "meaning", value), words.meanings.get(value, "")
                yield ("columns", name, "advice", value), words.advice.get(value, "")
        rules = [
            (each.condition.text, each.conclusion.text, each.because, plain(each.chance, 12) * (each.chance < 1))
            for each in recipe.rules or ()
        ]
        yield from _entries("rules", rules).items()
        yield from _entries("formulas", [(name, each.text) for name, each in (recipe.formulas or {}).items()]).items()
        yield from ((("new fact", key), "") for key in ("name", "question", "values"))
        yield from ((("new class", name), "") for name in recipe.target)

    def _said(self, column: str, *key: str) -> str:
        return self.texts["columns", column, *key]

    def _wording(self, column: str) -> Wording:
        def by_value(key: str, stored: Mapping[str, str]) -> dict[str, str]:
            said = {**stored, **{value: self._said(column, key, value) for value in self.values(column)}}
            return {value: words for value, words in said.items() if words}

        words = self.expert.words(column)
        meanings, advice = by_value("meaning", words.meanings), by_value("advice", words.advice)
        question, unit = self._said(column, "question"), self._said(column, "unit")
        return replace(words, question=question, unit=unit, meanings=meanings, advice=advice)

    def _rule(self, at: int) -> WrittenRule:
        condition, conclusion, chance = self._parsed("rules", at, "if"), self._parsed("rules", at, "then"), 1.0
        try:
            chance = CHANCE.parse(self.texts["rules", at, "chance"] or "1")
        except ValueError:
            self.errors["rules", at, "chance"] = f"It must be {CHANCE.legal}."
        return WrittenRule(condition, conclusion, chance, self.texts["rules", at, "because"])

    def _formulas(self) -> dict[str, Parsed]:
        formulas: dict[str, Parsed] = {}
        for at in range(self.count("formulas")):
            if not (name := self.texts["formulas", at, "name"]) or name in formulas:
                self.errors["formulas", at, "name"] = "Give it a name of its own."
            formulas[name] = self._parsed("formulas", at, "term")
        return formulas

    def _parsed(self, *place: str | int) -> Parsed:
        try:
            return parse(self.texts[place], place)
        except RuleError as error:
            self.errors[place] = error.flaws[0].message
            return Parsed(self.texts[place], ())

    def _with_new_classes(self, recipe: Recipe) -> Recipe:
        new = {name: label for name in recipe.target if (label := self.texts["new class", name])}
        values = {name: tuple(dict.fromkeys([*recipe.values[name], label])) for name, label in new.items()}
        return replace(recipe, values={**recipe.values, **values})

    def _with_new_fact(self, recipe: Recipe) -> Recipe:
        name, question, listed = (self.texts["new fact", key] for key in ("name", "question", "values"))
        if not (name or question or listed):
            return recipe
        if not name or name in recipe.values:
            self.errors["new fact", "name"] = "Give it a name that no other fact has."
        values = tuple(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
        return replace(
            recipe,
            values={**recipe.values, name: values},
            types={**recipe.types, name: "category" if values else "number"},
            wording={**recipe.wording, name: Wording(question)},
        )


def _entries(key: str, entries: Iterable[Iterable[str]]) -> dict[Place, str]:
    return {
        (key, at, part): said for at, entry in enumerate(entries) for part, said in zip(LISTS[key], entry, strict=True)
    }
