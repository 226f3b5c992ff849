"""A starter recipe for a table: the roles and types that learning chooses, with blanks for questions and advice."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nnes.errors import UsageError
from nnes.learning.preparation import prepare
from nnes.model.columns import Column
from nnes.model.kinds.compound import columns_of
from nnes.recipes.recipe import Recipe
from nnes.recipes.writing import write_recipe
from nnes.tables.table import Table
from nnes.urls import is_url, without_password


def write_starter(table: Table, recipe: Recipe, source: str, path: str | os.PathLike[str], overwrite: bool) -> None:
    if not table.names:
        raise UsageError(f"{table.origin} has no table to start a recipe from. Leave out `write_recipe=`.")
    prepared = prepare(table, recipe)
    columns = columns_of([*prepared.dataset.attributes, *prepared.dataset.targets])
    write_for_columns(columns, replace(prepared.recipe, ignore=tuple(prepared.ignored)), source, path, overwrite)


def write_for_columns(
    columns: Sequence[Column], recipe: Recipe, source: str, path: str | os.PathLike[str], overwrite: bool
) -> None:
    labels = {column.name: [label for label in column.labels if label] for column in columns}
    file = recipe.table if isinstance(recipe.table, Path | str) else _location(source)
    types = {column.name: getattr(column, "kind", "number" if column.is_number else "category") for column in columns}
    starter = replace(recipe, table=file, types=types)
    write_recipe(starter, labels, path, overwrite, sources=[file])  # it lists the table's labels


def _location(source: str) -> Path | str | None:
    if source == "-":
        return None
    return without_password(source) if is_url(source) else Path(source).expanduser()
