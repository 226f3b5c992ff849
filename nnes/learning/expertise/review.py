"""Warnings about a recipe that has no errors: what its cases contradict, and what has no effect."""

from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from nnes.arrays import Array
from nnes.errors import listing
from nnes.learning.expertise.stored import known_facts
from nnes.learning.expertise.vocabulary import Vocabulary
from nnes.model.model import Model
from nnes.model.rules.breaches import breaches
from nnes.model.rules.circuit import Circuit
from nnes.model.rules.rulebook import Rulebook
from nnes.recipes.names import mentioned
from nnes.recipes.recipe import Finding, Recipe
from nnes.tables.table import Table

MOST_PLACES = 5
MOST_NOTES, MOST_BROKEN_RULES = 10, 3
RULE_WINS = "The rule still wins. Correct the cases, or narrow the rule."


def review(expert: Model, vocabulary: Vocabulary) -> Iterator[Finding]:
    yield from idle_declarations(vocabulary)
    if expert.written.rules and expert.cases:
        facts, truth = known_facts(expert), expert.solved.truth
        yield from broken_rules(vocabulary.recipe, expert.rulebook, facts, truth, vocabulary.table)


def broken_rules(recipe: Recipe, book: Rulebook, facts: Array, truth: Array, table: Table) -> Iterator[Finding]:
    """The certain rules that some cases break. `table` gives the cases' places."""
    by_number: dict[int, list[Array]] = {}
    for rule, cases in breaches(Circuit(book), facts, truth).items():
        by_number.setdefault(rule.number, []).append(cases)
    for number, parts in by_number.items():
        cases, written = np.unique(np.concatenate(parts)), book.written.rules[number - 1]
        places = listing(map(table.place, cases[:MOST_PLACES].tolist())) + ", ..." * (len(cases) > MOST_PLACES)
        some = "1 case breaks" if len(cases) == 1 else f"{len(cases):,} cases break"
        message = f"{some} the rule that concludes {written.conclusion.text} ({table.origin}: {places}). {RULE_WINS}"
        yield recipe.finding(("rules", number - 1), message, is_error=False)


def idle_declarations(vocabulary: Vocabulary) -> Iterator[Finding]:
    """Declared classes, values and facts that change nothing, or that may be misspelt."""
    recipe, columns = vocabulary.recipe, [each.name for each in vocabulary.learned]
    for target in vocabulary.learned_targets:
        classes = vocabulary.classes.get(target.name, [])
        for label in (each for each in classes if each not in mentioned(recipe, classes)):
            message = f"No case has {target.name} = {label} and no rule concludes it, so it is never the answer."
            place = ("columns", target.name, "values", label)
            yield recipe.finding(place, message + _hint(label, target.labels), is_error=False)
    for column in vocabulary.attributes:
        for label in recipe.values.get(column.name, ()) if column.labels else ():
            if label and column.finder.find(label) is None and (hint := _hint(label, column.labels)):
                message = f"No case has {column.name} = {label}.{hint}"
                yield recipe.finding(("columns", column.name, "values", label), message, is_error=False)
        if column.name not in (*columns, *vocabulary.table.names) and (hint := _hint(column.name, columns)):
            message = f"The cases have no column {column.name}, so only rules read it.{hint}"
            yield recipe.finding(("columns", column.name), message, is_error=False)
    if not columns:
        for name in (each.name for each in vocabulary.attributes if not mentioned(recipe, [each.name])):
            message = f"No rule reads {name}, so it is not asked for until a network has learned from it."
            yield recipe.finding(("columns", name), message, is_error=False)


def as_notes(findings: list[Finding], name: str | None) -> list[str]:
    """The first few, and a count of the rest. `name` is the expert's, if it has one yet."""
    ordered = sorted(findings, key=lambda each: each.line or 0)
    surplus = [each for each in ordered if each.message.endswith(RULE_WINS)][MOST_BROKEN_RULES:]
    texts = [each.text for each in ordered if each not in surplus][:MOST_NOTES]
    if rest := len(findings) - len(texts):
        more = "is 1 more warning" if rest == 1 else f"are {rest:,} more warnings"
        texts.append(f"There {more}. To see them all, run: check {name or 'NAME'}")
    return texts


def _hint(text: str, legal: list[str] | tuple[str, ...]) -> str:
    return "".join(f" Did you mean '{meant}'?" for meant in get_close_matches(text, legal, n=1, cutoff=0.8))
