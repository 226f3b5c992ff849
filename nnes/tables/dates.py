"""Whether a column holds dates, and the order of its rows."""

import numpy as np
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables.categories import Categories, categorise
from nnes.tables.numbers import parse_column
from nnes.tables.table import Table
from nnes.tables.times import ambiguity, date_readings
from nnes.tables.timestamps import parse_timestamp

SAMPLE = 100


def looks_like_dates(categories: Categories) -> bool:
    sample = categories.labels[:: len(categories.labels) // SAMPLE + 1]
    dates = sum(any(parse_timestamp(label, first) is not None for first in (True, False)) for label in sample)
    return dates > 0.8 * len(sample)


def sort_keys(table: Table, name: str) -> NDArray[np.float64]:
    """A number for each row that rises with the column's numbers, dates or times."""
    column = table.column(name)
    if column.dtype.is_temporal():
        keys = column.to_physical().cast(float).to_numpy()
    elif not looks_like_dates(categorise(table.take(range(min(table.rows, SAMPLE))), name)):
        keys = parse_column(table, name).values
    else:
        keys = _date_keys(table, name)
    for row in np.flatnonzero(np.isnan(keys))[:1].tolist():
        text = cells.excerpt(cells.spell(column[row]))
        fault = f"'{text}' is not a number or a date" if text else "the cell is blank"
        raise TableError(f"Cannot order by '{name}': on {table.place(row)}, {fault}. Correct it.")
    return keys


def _date_keys(table: Table, name: str) -> NDArray[np.float64]:
    """The day and the month may be either way round, as long as the order is the same."""
    one, *others = date_readings(table, name).values()
    if others and not np.array_equal(one.universal.argsort(stable=True), others[0].universal.argsort(stable=True)):
        raise ambiguity(table, name, one, others[0])
    return one.universal
