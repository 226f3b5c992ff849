"""A first recipe for a table: the choices that learning makes, and a blank for all that only a person can say."""

import os
from dataclasses import replace
from pathlib import Path

from nnes.learning.preparation import prepare
from nnes.recipes.files import write_recipe
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import resolve
from nnes.tables.table import Table


def write_starter(table: Table, recipe: Recipe, source: str, path: str | os.PathLike[str], overwrite: bool) -> None:
    prepared = prepare(table, recipe, resolve(recipe.settings))
    columns = (*prepared.dataset.attributes, *prepared.dataset.targets)
    labels = {column.name: [label for label in column.labels if label] for column in columns}
    file = recipe.table or (None if source == "-" else Path(source).expanduser())
    write_recipe(replace(prepared.recipe, table=file), labels, path, overwrite)
