"""The array type, and small helpers that every layer uses."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl

Array = NDArray[Any]


def spaced(count: int, most: int) -> Array:
    """At most `most` indices below `count`, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def fingerprints(columns: Iterable["Array | pl.Series"]) -> Array:
    """(cases,): a 64-bit hash of each case's cells in one or more columns. Equal cases get equal hashes.

    A column is a series of any type, or an array of floats or of other fingerprints.
    """
    hashes: Any = np.uint64(0)
    for column in columns:
        hashes = hashes ^ _bits(column)
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    return np.asarray(hashes)


def _bits(column: "Array | pl.Series") -> Array:
    if not isinstance(column, np.ndarray):
        return column.hash().to_numpy()
    if column.dtype.kind == "f":  # 0 and -0 are one number, and every NaN is the same gap
        column = np.where(np.isnan(column), np.nan, np.add(column, 0.0, dtype=np.float64))
    return column.view(np.uint64)
