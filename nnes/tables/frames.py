"""Tables that are already in memory: frames, dicts, lists of dicts and arrays."""

import datetime
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.table import Indices, Table, check_names, numbered

ORIGIN = "the frame"
GLANCE = 100  # cells
_NO_FRAME = pl.DataFrame()
_DTYPES: dict[frozenset[type], type[pl.DataType]] = {
    frozenset({str}): pl.String,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
    frozenset({bool}): pl.Boolean,
    frozenset({datetime.date}): pl.Date,
}


class ArrayTable(Table):
    """Columns held by NumPy or pandas. Each is converted only on demand, as that takes longer than answering."""

    def __init__(self, arrays: Sequence[Any], names: Sequence[object] | None, rows: int) -> None:
        super().__init__(_NO_FRAME, headerless=names is None, positions=range(1, rows + 1))
        self._arrays = arrays
        self.names = tuple(map(numbered, range(len(arrays))) if names is None else map(cells.spell, names))
        check_names(self.names, "The frame")

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({name: self.column(name) for name in self.names})

    def column(self, name: str) -> pl.Series:
        array = self._arrays[self.index(name)]
        if isinstance(array, np.ndarray) and array.dtype.kind in "fiub" and array.dtype.isnative:
            return pl.Series(array, nan_to_null=True)
        if _is_arrow_text(array):
            return pl.Series(array.__arrow_array__())
        if array.dtype.name in ("category", "str", "string") and (factors := self.factors(name)):
            texts, rows = factors
            column = pl.Series([*texts[:-1], None], dtype=pl.String).gather(rows % len(texts))
            return column.cast(pl.Categorical) if array.dtype.name == "category" else column
        return native_column(_objects(array))

    def floats(self, name: str) -> NDArray[np.float64] | None:
        array = self._arrays[self.index(name)]
        if array.dtype.kind not in "fiu":
            return super().floats(name) if array.dtype == object else None
        if isinstance(array, np.ndarray):
            return array.astype(np.float64, copy=False)
        return array.to_numpy(np.float64, na_value=np.nan)

    def factors(self, name: str) -> tuple[list[str], Indices] | None:
        array = self._arrays[self.index(name)]
        if not (pandas := sys.modules.get("pandas")) or _is_arrow_text(array):
            return None
        try:
            rows, values = _factorised(pandas, array)
        except (TypeError, NotImplementedError):  # cells that cannot be hashed, such as lists
            return None
        return [*map(cells.spell, _objects(values)), ""], rows  # pandas puts a gap at -1


def _is_arrow_text(array: Any) -> bool:
    return array.dtype.name in ("str", "string") and getattr(array.dtype, "storage", None) == "pyarrow"


def _factorised(pandas: Any, array: Any) -> tuple[Indices, Any]:
    """Each row's index among the different values, and those."""
    if array.dtype.name == "category":
        return array.codes, array.categories
    if array.dtype != object or len(set(map(id, array[:GLANCE]))) > GLANCE // 2:
        return pandas.factorize(array)
    # Readers share one object among equal cells, and an object's address is far quicker to hash than its text.
    rows, addresses = pandas.factorize(np.frombuffer(array.tobytes(), np.intp))
    examples = np.empty(len(addresses), np.intp)
    examples[rows] = np.arange(len(rows))
    merged, values = pandas.factorize(array[examples])
    return merged.take(rows), values


def _objects(array: Any) -> list[Any]:
    """An array's cells as Python's own objects, but for short floats, which would gain false digits."""
    if array.dtype.kind == "M" and isinstance(array, np.ndarray):
        return array.astype("datetime64[us]").tolist()
    return list(array) if array.dtype.kind == "f" else array.tolist()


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
    """Among numbers and gaps, a float's point must not be taken for a thousands mark."""
    words = {value.strip().casefold() for value in values if isinstance(value, str)} - cells.NUMBER_GAPS
    spell = cells.spell_number if all(map(cells.readings, words)) else cells.spell
    texts = [
        spell(value) if isinstance(value, float) else value if value is None else cells.spell(value) for value in values
    ]
    return pl.Series(texts, dtype=pl.String)


def _plain(value: object) -> object:
    """Python's own number for NumPy's, and None for any kind of gap."""
    value = value.item() if isinstance(value, np.integer | np.bool_ | np.float64) else value
    return value if isinstance(value, str) or cells.spell(value) else None


def from_memory(source: object, origin: str = ORIGIN) -> Table:
    table = _as_table(source)
    table.origin = origin
    if not table.names:
        raise TableError(f"There are no columns in {origin}.")
    limits.check_width(origin, len(table.names))
    return table


def _as_table(source: Any) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return Table(source.collect() if isinstance(source, pl.LazyFrame) else source)
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        return _from_pandas(source)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        array = np.where(np.ma.getmaskarray(source), np.array(None), source) if hasattr(source, "mask") else source
        return ArrayTable(list(np.asarray(array).T), None, len(source))
    if isinstance(source, Mapping):
        return _from_columns(source)
    if isinstance(source, list | tuple) and all(isinstance(case, Mapping) for case in source):
        names = dict.fromkeys(name for case in source for name in case)
        limits.check_width(ORIGIN, len(names))
        return _from_columns({name: [case.get(name) for case in source] for name in names})
    raise TableError(
        f"A table cannot be made of this {type(source).__name__}. "
        "Give a path, a polars or pandas frame, a dict of columns, a list of dicts or a 2-D array."
    )


def _from_pandas(frame: Any) -> Table:
    names = frame.columns.tolist()
    # The public frame[name] builds a Series, which for a dozen columns takes as long as answering 15,000 rows.
    arrays = [frame._get_column_array(index) for index in range(len(names))]
    return ArrayTable(arrays, None if names == list(range(len(names))) else names, len(frame))


def _from_columns(columns: Mapping[Any, Any]) -> Table:
    names = [cells.spell(name) for name in columns]
    check_names(names, "The dict")
    series = [_series(name, values).alias(name) for name, values in zip(names, columns.values(), strict=True)]
    for column in series:
        if len(column) != len(series[0]):
            raise TableError(
                f"Column '{column.name}' has {len(column)} cells, and '{names[0]}' has {len(series[0])}. "
                "Give every column one cell for each case."
            )
    return Table(pl.DataFrame(series))


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise TableError(f"Column '{name}' is not a list of cells. For one case, put its dict in a list.")
    array: Any = values
    if hasattr(array, "dtype"):
        array = np.asarray(array) if isinstance(array.dtype, np.dtype) else getattr(array, "array", array)
        return ArrayTable([array], [name], len(array)).column(name)
    return native_column(list(values))
