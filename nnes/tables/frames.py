"""Tables that are already in memory: frames, dicts, lists of dicts and arrays."""

import datetime
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np
import polars as pl

from nnes import cells
from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.table import Table, distinct_names, numbered

ORIGIN = "the frame"
_DTYPES: dict[frozenset[type], type[pl.DataType]] = {
    frozenset({str}): pl.String,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
    frozenset({bool}): pl.Boolean,
    frozenset({datetime.date}): pl.Date,
}


def from_memory(source: Any, origin: str = ORIGIN) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = Table(source.collect() if isinstance(source, pl.LazyFrame) else source, origin)
    else:
        names, columns = _names_and_columns(source)
        limits.check_width(origin, len(columns))
        spelt = [numbered(index) for index in range(len(columns))] if names is None else list(map(cells.spell, names))
        spelt, notes = distinct_names(spelt)
        table = Table(_frame(spelt, columns), origin, notes, headerless=names is None)
    if not table.names:
        raise TableError(f"There are no columns in {origin}.")
    limits.check_width(origin, len(table.names))
    return table


def _names_and_columns(source: Any) -> tuple[list[object] | None, list[Any]]:
    """The names are None where the columns are only numbered."""
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        names = source.columns.tolist()
        return None if names == list(range(len(names))) else names, [column for _, column in source.items()]
    if isinstance(source, np.ndarray) and source.ndim == 2:
        array = np.where(np.ma.getmaskarray(source), np.array(None), source) if hasattr(source, "mask") else source
        return None, list(np.asarray(array).T)
    if isinstance(source, Mapping):
        return list(source), list(source.values())
    if isinstance(source, list | tuple) and all(isinstance(case, Mapping) for case in source):
        names = list(dict.fromkeys(name for case in source for name in case))
        limits.check_width(ORIGIN, len(names))
        return names, [[case.get(name) for case in source] for name in names]
    raise TableError(
        f"A table cannot be made of this {type(source).__name__}. "
        "Give a path, a polars or pandas frame, a dict of columns, a list of dicts or a 2-D array."
    )


def _frame(names: list[str], columns: list[Any]) -> pl.DataFrame:
    series = [_series(name, values).alias(name) for name, values in zip(names, columns, strict=True)]
    for column in series:
        if len(column) != len(series[0]):
            raise TableError(
                f"Column '{column.name}' has {len(column)} cells, and '{names[0]}' has {len(series[0])}. "
                "Give every column one cell for each case."
            )
    return pl.DataFrame(series)


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "dtype") and values.ndim == 1:
        return _from_array(values)
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or hasattr(values, "ndim"):
        raise TableError(f"Column '{name}' is not a list of cells. For one case, put its dict in a list.")
    return native_column(list(values))


def _from_array(array: Any) -> pl.Series:
    """A NumPy array or a pandas column. polars' own `from_pandas` needs pyarrow, and refuses mixed cells."""
    dtype = array.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return pl.Series(np.asarray(getattr(array, "values", array), dtype.newbyteorder("=")), nan_to_null=True)
    if dtype.kind == "f":  # pandas' nullable floats; as Python's, a float32 would gain false digits
        return pl.Series(array.to_numpy(na_value=np.nan), nan_to_null=True)
    if dtype.name == "category":
        labels = pl.Series([*map(cells.spell, dtype.categories.array), None], dtype=pl.Categorical)
        return labels.gather(np.asarray(getattr(array, "cat", array).codes))  # a gap is -1, which picks the last
    if dtype.name in ("str", "string") and getattr(dtype, "storage", None) == "pyarrow":
        return pl.Series(getattr(array, "array", array).__arrow_array__())
    if dtype.kind == "M" and isinstance(array, np.ndarray):
        array = array.astype("datetime64[us]")  # finer units would come out of `tolist` as integers
    return native_column(array.tolist())


def native_column(values: Sequence[object]) -> pl.Series:
    """Python objects as a column of their one type, or as text where they are mixed."""
    types = set(map(type, values)) - {type(None)}
    if not (types <= {str} or types <= {int, float}):
        values = list(map(_plain, values))
        types = set(map(type, values)) - {type(None)}
    dtype = _DTYPES.get(frozenset(types))
    if dtype is None or (int in types and any(type(value) is int and abs(value) > 2**53 for value in values)):
        return _as_texts(values)
    column = pl.Series(values, dtype=dtype)
    return column.fill_nan(None) if float in types else column


def _as_texts(values: Sequence[object]) -> pl.Series:
    """Mixed cells as text. Among numbers, a float is spelt so that its point cannot pass for a thousands mark."""
    words = filterfalse(cells.is_number_gap, {value for value in values if isinstance(value, str)})
    spell = cells.spell_number if all(map(cells.readings, words)) else cells.spell
    texts = [
        spell(value) if isinstance(value, float) else value if value is None else cells.spell(value) for value in values
    ]
    return pl.Series(texts, dtype=pl.String)


def _plain(value: object) -> object:
    """Python's own number for NumPy's, and None for any kind of gap."""
    value = value.item() if isinstance(value, np.integer | np.bool_ | np.float64) else value
    return value if isinstance(value, str) or cells.spell(value) else None
