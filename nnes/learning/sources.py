"""Gather what `learn` is given, a table or a recipe with some overrides, into a table and one recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnes.learning.expertise.spellings import with_spellings_merged
from nnes.learning.expertise.without_table import no_table
from nnes.learning.long_tables import with_plain_numbers_parsed
from nnes.options import canonical, declared, updated
from nnes.recipes.files import find_recipe
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import resolve
from nnes.tables.read import name_for, read_table
from nnes.tables.reading import Reading
from nnes.tables.table import Table

Names = str | Sequence[str] | None


def gather(
    source: Any,
    *,
    name: str | None = None,
    target: Names = None,
    ignore: Names = None,
    types: Mapping[str, str] | None = None,
    **options: Any,
) -> tuple[Table, Recipe]:
    """`options` are settings and reading options. Whatever is given here wins over the recipe.

    A recipe of rules alone gives a table with no columns.
    """
    is_path = isinstance(source, str | Path)
    found = source if isinstance(source, Recipe) else find_recipe(source)
    recipe = found or Recipe(name=name_for(source) if is_path else "")
    given = {canonical(key): value for key, value in options.items() if value is not None}
    reading = {key: given.pop(key) for key in declared(Reading) if key in given}
    recipe = replace(
        recipe,
        name=name or recipe.name,
        target=_names(target) or recipe.target,
        ignore=(*recipe.ignore, *_names(ignore)),
        types={**recipe.types, **(types or {})},
        reading={**recipe.reading, **reading},
        settings={**{canonical(key): value for key, value in recipe.settings.items()}, **given},
    )
    resolve(recipe.settings)  # refuse a bad setting before a long read
    if found and recipe.table is None:
        return no_table(recipe), recipe
    source = recipe.table if found else source
    table = with_plain_numbers_parsed(read_table(source, updated(Reading(), recipe.reading)), recipe)
    return with_spellings_merged(table, recipe), _with_declared_roles(recipe, table)


def _with_declared_roles(recipe: Recipe, table: Table) -> Recipe:
    """KEEL, Orange and MATLAB files name their targets, and columns to leave out. What the user says comes first."""
    target = recipe.target or table.targets
    named = {*target, *recipe.types, *recipe.ignore, *map(str, recipe.settings.values())}
    return replace(
        recipe, target=target, ignore=(*recipe.ignore, *(each for each in table.ignored if each not in named))
    )


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
