"""A starter recipe for a table: the roles and types that learning chooses, with blanks for questions and advice."""

import os
from dataclasses import replace
from pathlib import Path

from nnes.learning.preparation import prepare
from nnes.model.kinds.compound import columns_of
from nnes.recipes.files import write_recipe
from nnes.recipes.recipe import Recipe
from nnes.tables.table import Table
from nnes.urls import is_url, without_password


def write_starter(table: Table, recipe: Recipe, source: str, path: str | os.PathLike[str], overwrite: bool) -> None:
    prepared = prepare(table, recipe)
    columns = columns_of([*prepared.dataset.attributes, *prepared.dataset.targets])
    labels = {column.name: [label for label in column.labels if label] for column in columns}
    file = recipe.table or _location(source)
    types = {column.name: getattr(column, "kind", "number" if column.is_number else "category") for column in columns}
    starter = replace(prepared.recipe, table=file, ignore=tuple(prepared.ignored), types=types)
    write_recipe(starter, labels, path, overwrite, sources=[file])  # it lists the table's labels


def _location(source: str) -> Path | str | None:
    if source == "-":
        return None
    return without_password(source) if is_url(source) else Path(source).expanduser()
