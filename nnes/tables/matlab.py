"""MATLAB's .mat files. Variables that hold the same cases, such as `input` and `output`, are set side by side."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes.errors import TableError, choices, import_extra, listing
from nnes.tables import limits
from nnes.tables.frames import from_memory
from nnes.tables.table import Table

Matrices = dict[str, NDArray[Any]]
MOST_ATTRIBUTE_ROWS = 30  # a lone matrix with more rows than this has a case in each
_TARGET = re.compile(r"(?i)(?:^|[_.]|train)(?:y|t)(?:$|[_\d]|train)|target|output|label|class|gnd")


def read_matlab(file: IO[bytes], origin: str, wanted: str | None, expected: Sequence[str] | None) -> list[Table]:
    """`wanted` names variables, with commas between. As in MATLAB, an apostrophe after a name transposes it."""
    found = dict(_matrices(_load(file, origin)))
    if not found:
        raise TableError(f"{origin} holds no matrix. For a MATLAB table, save it as CSV with writetable.")
    chosen = _as_named(found, wanted, origin) if wanted else _same_cases(found, origin, expected)
    if len({len(matrix) for matrix in chosen.values()}) > 1:
        raise TableError(f"In {origin}, {_shapes(chosen)} differ in their rows. Write ' after a name to transpose it.")
    limits.check_width(origin, sum(matrix.shape[1] for matrix in chosen.values()))
    table = _joined_table(chosen, origin) if len(chosen) > 1 else _lone_table(next(iter(chosen.values())), origin)
    others = {name: matrix for name, matrix in found.items() if name not in chosen}
    note = f"Read {table.rows:,} cases from {_shapes({name: found[name] for name in chosen})}"
    note += f", and not {_shapes(others)}." if others else "."
    fix = " To choose, give `sheet=` with the names, and ' after any whose cases are columns."
    return [replace(table, notes=() if wanted else (note + fix,))]


def _load(file: IO[bytes], origin: str) -> dict[str, Any]:
    scipy_io = import_extra("scipy.io", "matlab")
    try:
        limits.check_objects(origin, cells=sum(int(np.prod(shape)) for _, shape, _ in scipy_io.whosmat(file)))
        return scipy_io.loadmat(file)
    except NotImplementedError:
        raise TableError(f"{origin} is in MATLAB's format 7.3. Save it again with the option -v7.") from None
    except (scipy_io.matlab.MatReadError, ValueError, TypeError, IndexError, OSError) as error:
        raise TableError(f"{origin} is a damaged MATLAB file ({error}). Save it again.") from None


def _matrices(variables: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The 2-D arrays of numbers or text, with a structure's fields under their own names."""
    for name, value in variables.items():
        value = value.toarray() if hasattr(value, "toarray") else value
        if name.startswith("__") or type(value) is not np.ndarray or not value.size:
            continue
        if value.dtype.names and value.size == 1:
            yield from _matrices({field: value[field].item() for field in value.dtype.names})
        elif value.dtype.names:
            yield from _matrices({field: value[field] for field in value.dtype.names})
        elif value.dtype.kind == "U" and value.ndim == 1:
            yield name, np.char.strip(value)[:, None]
        elif value.ndim == 2 and value.dtype.kind in "fiub":
            yield name, value
        elif value.ndim == 2 and value.dtype == object and all(np.size(cell) <= 1 for cell in value.flat):
            yield name, np.frompyfunc(lambda cell: np.asarray(cell).item() if np.size(cell) else None, 1, 1)(value)


def _as_named(found: Matrices, wanted: str, origin: str) -> Matrices:
    chosen = {}
    for word in wanted.replace(",", " ").split():
        if (name := word.removesuffix("'")) not in found:
            raise TableError(f"There is no matrix '{name}' in {origin}. {choices(name, found)}")
        chosen[name] = found[name] if name == word else found[name].T
    return chosen


def _same_cases(found: Matrices, origin: str, expected: Sequence[str] | None) -> Matrices:
    """The largest matrix, and those that share its count of cases, each with a case in each row."""
    largest = max(found.values(), key=lambda matrix: matrix.size)
    rows, columns = largest.shape
    lengths = Counter(length for matrix in found.values() if matrix.dtype.kind != "O" for length in set(matrix.shape))
    lengths.update(max(matrix.shape) for matrix in found.values() if matrix.dtype.kind == "O" and _is_labels(matrix))
    shared = [length for length in (rows, columns) if lengths[length] > 1 and length > 1]
    known = len(expected or ())
    if shared:
        count = max(shared)
    elif known:
        count = columns if rows in (known, known - 1) and columns not in (known, known - 1) else rows
    else:
        count = columns if rows <= MOST_ATTRIBUTE_ROWS and columns > 2 * rows else rows
    chosen = {name: each if len(each) == count else each.T for name, each in found.items() if count in each.shape}
    if sum(each.shape[1] > 1 and not _TARGET.search(name) for name, each in chosen.items()) > 1:
        raise TableError(f"{origin} holds {_shapes(found)}. Name those to set side by side, as in `sheet='X,y'`.")
    return chosen


def _is_labels(texts: NDArray[Any]) -> bool:
    """Whether texts repeat, as classes do and the names of columns do not."""
    return len(set(texts.flat)) < texts.size


def _lone_table(matrix: NDArray[Any], origin: str) -> Table:
    """A cell array may have the columns' names in its first row."""
    is_text = np.frompyfunc(lambda cell: isinstance(cell, str), 1, 1)(matrix[:2]).astype(bool)
    if len(matrix) > 1 and is_text[0].all() and not is_text[1].all() and not _is_labels(matrix[0]):
        return from_memory(dict(zip(matrix[0], matrix[1:].T, strict=True)), origin)
    return from_memory(matrix, origin)


def _joined_table(matrices: Matrices, origin: str) -> Table:
    named = [name for name in matrices if _TARGET.search(name)]
    target = min(reversed(named or list(matrices)), key=lambda name: matrices[name].shape[1])
    columns: dict[str, Any] = {}
    for name in sorted(matrices, key=lambda name: name == target):
        matrix = matrices[name]
        if name == target and _is_one_hot(matrix):
            own = {name: pl.Series(matrix.argmax(axis=1) + 1).cast(pl.String).cast(pl.Categorical)}
        else:
            own = {f"{name}_{at}" if matrix.shape[1] > 1 else name: each for at, each in enumerate(matrix.T, 1)}
        columns |= own
    return replace(from_memory(columns, origin), targets=tuple(own))


def _is_one_hot(matrix: NDArray[Any]) -> bool:
    return matrix.shape[1] > 1 and bool(np.isin(matrix, (0, 1)).all() and (matrix.sum(axis=1) == 1).all())


def _shapes(matrices: Matrices) -> str:
    return listing([f"{name} ({len(matrix)} by {matrix.shape[1]})" for name, matrix in matrices.items()])
