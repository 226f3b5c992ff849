"""Check a recipe, or a stored expert's rules, with no training."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from nnes.expert import Expert
from nnes.forecasting.detection import is_series
from nnes.forecasting.source import read_source
from nnes.learning.expertise.guidance import guided
from nnes.learning.expertise.review import broken_rules, idle_declarations
from nnes.learning.expertise.spellings import slip_notes
from nnes.learning.expertise.without_table import declared_vocabulary
from nnes.learning.preparation import prepare
from nnes.learning.sources import gather
from nnes.model.rules.rulebook import Rulebook
from nnes.recipes.recipe import Finding, FindingsError, Recipe
from nnes.tables.table import Table
from nnes.teaching.revising import RevisionPlan


def check_recipe(source: Any) -> list[Finding]:
    """The errors in a recipe, or else its warnings. It is read with its table, as `learn` would read it."""
    return _gathered(lambda: _against_table(*gather(source)))


def check_expert(expert: Expert) -> list[Finding]:
    """The warnings about its rules."""
    return _gathered(lambda: RevisionPlan(expert, Recipe()).checked()) if expert.written else []


def _gathered(find: Callable[[], Iterable[Finding]]) -> list[Finding]:
    try:
        found = list(find())
    except FindingsError as error:
        found = list(error.flaws)
    return sorted(found, key=lambda each: each.line or 0)


def _against_table(table: Table, recipe: Recipe) -> list[Finding]:
    if not table.names:
        vocabulary = declared_vocabulary(recipe, table, {})
        return [*vocabulary.checked(), *idle_declarations(vocabulary)]
    if is_series(table, recipe):
        read_source(table, recipe)  # which refuses what a forecaster cannot have
        return []
    prepared = prepare(table, recipe)
    guidance = guided(prepared, table)
    vocabulary, dataset = guidance.vocabulary, guidance.prepared.dataset
    book = Rulebook(prepared.recipe.written, vocabulary.attributes, vocabulary.targets)
    facts = np.vstack([dataset.facts[: len(vocabulary.features)], *(row for _, row in vocabulary.declared)])
    slips = slip_notes([*prepared.given, *zip(dataset.targets, dataset.truth, strict=True)])
    return [
        *guidance.findings,
        *idle_declarations(vocabulary),
        *broken_rules(prepared.recipe, book, facts, dataset.truth, prepared.table),
        *(Finding((), note, is_error=False) for note in slips),
    ]
