"""The array type, and small helpers that every layer uses."""

import math
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

if TYPE_CHECKING:
    import polars as pl

Array = NDArray[Any]
CACHE_LINE = 64  # bytes

# OpenBLAS's AVX-512 kernels now and then raise this flag on finite numbers. Training has its own check for divergence.
warnings.filterwarnings("ignore", "invalid value encountered in matmul", RuntimeWarning, r"nnes\.")


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """`np.empty`, but starting on a cache line, so that no vector instruction has to read two."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


def spaced(count: int, most: int) -> Array:
    """At most `most` indices below `count`, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def fingerprints(columns: Iterable["Array | pl.Series"]) -> Array:
    """(cases,): a 64-bit hash of each case's cells in one or more columns. Equal cases get equal hashes.

    A series, of any type, is hashed by value. An array, of float64 or of other fingerprints, is hashed by its bits, so
    -0 differs from 0; those hashes never vary with a library's version, and the folds of a seed depend on them.
    """
    hashes: Any = np.uint64(0)
    for column in columns:
        hashes = hashes ^ (column.view(np.uint64) if isinstance(column, np.ndarray) else column.hash().to_numpy())
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    return np.asarray(hashes)
