"""An expert from a recipe that has no table: its columns are declared, and its rules do all the work."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from nnes.cells import Labels
from nnes.errors import RecipeError, choices
from nnes.expert import Expert
from nnes.learning.expertise.effects import effects_as_given
from nnes.learning.expertise.review import as_notes, review
from nnes.learning.expertise.stored import with_cells
from nnes.learning.expertise.vocabulary import Vocabulary
from nnes.model.record import CasesInMemory, Record
from nnes.model.targets import Target
from nnes.model.with_rules import rules_alone
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import as_given
from nnes.tables.table import Table


def no_table(recipe: Recipe) -> Table:
    """What stands for the table of a recipe that has none."""
    if not recipe.rules:
        raise RecipeError(f"{recipe.origin or 'The recipe'} names no table. Add a line such as: table: cases.csv")
    return Table(pl.DataFrame(), recipe.origin or "the recipe")


def declared_vocabulary(recipe: Recipe, table: Table, ignored: Mapping[str, str]) -> Vocabulary:
    """`table` has any cases that were taught, which are too few for a network, and `ignored` their other columns."""
    if not recipe.columns:
        raise recipe.fault(("rules",), "With no table, list the facts and the target under columns, with their values.")
    columns, targets = Labels(recipe.columns), []
    for name in recipe.target or recipe.columns[-1:]:
        if (index := columns.find(name)) is None:
            fix = f"With no table, list it under columns, with its values. {choices(name, columns.labels)}"
            raise recipe.fault(("target",), f"There is no column '{name}'. {fix}")
        name = columns.labels[index]
        if len(labels := recipe.values.get(name, ())) == 1:
            raise recipe.fault(("columns", name, "values"), f"{name} needs two values or more to choose from.")
        targets.append(Target(name, labels))
    return Vocabulary(recipe, (), targets, table, ignored)


def from_rules(recipe: Recipe, table: Table, ignored: Mapping[str, str] | None = None) -> Expert:
    vocabulary = declared_vocabulary(recipe, table, ignored or {})
    findings, attributes, targets = vocabulary.checked(), vocabulary.attributes, vocabulary.targets
    if not attributes:
        raise recipe.fault(("columns",), "With no table, list under columns each fact that the rules read.")
    names = [each.name for each in (*attributes, *targets)]
    record = Record(
        origin=table.origin,
        rows=table.rows,
        columns=table.names or tuple(names),
        ignored={name: why for name, why in vocabulary.ignored.items() if name not in names},
        given=as_given(recipe.settings),
        work={"seconds": 0.0},
        guidance=effects_as_given(recipe),
    )
    cases = CasesInMemory(Table(with_cells(table, vocabulary.declared).frame), {}) if table.rows else None
    fields = {"record": record, "wording": recipe.wording, "about": recipe.about, "name": recipe.name, "cases": cases}
    expert = rules_alone(Expert, recipe.written, attributes, targets, **fields)
    notes = as_notes([*findings, *review(expert, vocabulary)], expert.name)
    return replace(expert, record=replace(record, notes=tuple(notes)))
