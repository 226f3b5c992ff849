"""A long table's plain numbers are parsed before learning, since as text they take twice the memory."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError
from nnes.recipes.recipe import Recipe
from nnes.tables.columns import Numbers, type_column
from nnes.tables.table import Table, cast

FEWEST_ROWS = 200_000
LARGEST_WHOLE = 100_000  # a larger whole number may be an id or a date, whose spelling matters


def with_plain_numbers_parsed(table: Table, recipe: Recipe) -> Table:
    """The table with numbers for the text of each column that would be read as just those numbers.

    A column that the recipe gives a role or a type stays as it was written.
    """
    if table.rows < FEWEST_ROWS:
        return table
    names = Labels(table.names)
    given = [*recipe.target, *recipe.ignore, *recipe.types, *recipe.orders, *recipe.also, *table.targets]
    given += [*table.ignored, *map(str, recipe.settings.values())]
    kept = {len(table.names) - 1, *map(names.find, given)}  # the last is the target by default
    table = replace(table, known_marks=table.marks)
    for index, name in enumerate(table.names):
        if index not in kept and (values := _plain_numbers(table, name)) is not None:
            # One column at a time, so that each one's text is freed before the next is parsed.
            parsed = pl.Series(name, values, nan_to_null=True)
            table = replace(table, frame=table.frame.clone().replace_column(index, parsed))
    return table


def _plain_numbers(table: Table, name: str) -> Array | None:
    """None unless every cell is empty or a bare number, read as it stands, with nothing to remark on."""
    texts = table.column(name)
    if texts.dtype != pl.String or (bare := cast(texts, pl.Float64())).null_count() > texts.null_count():
        return None
    with suppress(TableError):  # learning refuses the column later, unless it is not needed
        column = type_column(table, name)
        if isinstance(column, Numbers) and not column.notes and column.notation.decimal == ".":
            values = column.values
            is_measured = np.nanmax(abs(values)) <= LARGEST_WHOLE or (values % 1 > 0).any()
            return values if is_measured and np.array_equal(values, bare.to_numpy(), equal_nan=True) else None
    return None
