"""Which rows below a header are cases: not the blank ones, a repeated header, a total or a footnote."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError
from nnes.tables.headers import Row
from nnes.tables.layout import Layout
from nnes.tables.table import Indices, Positions, Table, as_array

MOST_FOOTNOTES = 20
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|итого|tổng( cộng)?|合计|总计|合計):?", re.IGNORECASE)


@dataclass
class Grid:
    """Some of a file's rows, as text, before its columns have names."""

    frame: pl.DataFrame
    positions: Positions
    short: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # lines that end early
    long: int | None = None  # the first line with a filled cell beyond the frame
    aligned: bool = False  # whether the separator is a run of spaces


def grid_of(rows: Mapping[int, Row], width: int) -> Grid:
    columns = itertools.zip_longest(*(row[:width] for row in rows.values()), [""] * width, fillvalue="")
    frame = pl.DataFrame(
        [
            pl.Series(str(index), [cell or None for cell in column[:-1]], pl.String)
            for index, column in enumerate(columns)
        ]
    )
    long = next((place for place, row in rows.items() if any(map(str.strip, row[width:]))), None)
    return Grid(frame, np.fromiter(rows, np.int64), long=long)


def grids_to_tables(grids: Iterator[Grid], layout: Layout, source: Table) -> Iterator[Table]:
    """Each grid's cases, under their columns' names."""
    source = replace(source, headerless=not layout.header)
    notes = list(layout.notes)
    for grid, following in itertools.pairwise(itertools.chain(grids, [None])):
        assert grid is not None
        _drop(grid, _blank_rows(grid.frame))
        _drop_repeated_headers(grid, layout, source.unit, notes)
        if following is None or not following.frame.height:
            _drop_footer(grid, source.unit, notes)
        _check_widths(grid, layout, source, notes)
        if grid.frame.height:
            columns = [grid.frame.to_series(index).alias(name) for index, name in layout.names.items()]
            yield replace(source, frame=pl.DataFrame(columns), positions=grid.positions, notes=tuple(notes))
            notes = []


def _drop(grid: Grid, rows: Indices) -> None:
    if len(rows):
        kept = np.ones(grid.frame.height, dtype=bool)
        kept[rows] = False
        grid.frame, grid.positions = grid.frame.filter(kept), as_array(grid.positions)[kept]


def _is_blank(column: pl.Series) -> NDArray[np.bool_]:
    # Blank cells sort first, so there are none if the smallest cell starts with a visible character.
    if not column.has_nulls() and "!" <= str(column.min())[:1] <= "~":
        return np.zeros(len(column), dtype=bool)
    return (column.str.strip_chars(" \t") == "").fill_null(True).to_numpy()


def _blank_rows(frame: pl.DataFrame) -> Indices:
    rows = np.flatnonzero(_is_blank(frame.to_series(0)))
    for index in range(1, frame.width):
        if len(rows):
            rows = rows[_is_blank(frame.to_series(index).gather(rows))]
    return rows


def _drop_repeated_headers(grid: Grid, layout: Layout, unit: str, notes: list[str]) -> None:
    named = [(index, name) for index, name in enumerate(layout.header) if name]
    if len(named) < 2 or not (grid.frame.to_series(named[0][0]) == named[0][1]).any():
        return
    same = grid.frame.select(
        pl.all_horizontal(pl.nth(index).str.strip_chars() == name.strip() for index, name in named)
    )
    rows = same.to_series().arg_true().to_numpy()
    if len(rows) and not all(cells.readings(name) for _, name in named):
        notes.append(f"Skipped the header where it is repeated, on {_first_of(as_array(grid.positions)[rows], unit)}.")
        _drop(grid, rows)


def _drop_footer(grid: Grid, unit: str, notes: list[str]) -> None:
    start = max(grid.frame.height - MOST_FOOTNOTES, 0)
    tail = [[cell.strip() for cell in row if cell and cell.strip()] for row in grid.frame[start:].rows()]
    end = start + _footnotes_start(tail, as_array(grid.positions[start:]))
    if end > 2 and end > start and _is_total(tail[end - start - 1], grid.frame[:end]):
        end -= 1
    if end < grid.frame.height:
        excerpt = cells.excerpt(", ".join(tail[end - start]))
        notes.append(f"Skipped the totals or footnotes from {unit} {grid.positions[end]}: '{excerpt}'.")
        _drop(grid, np.arange(end, grid.frame.height))


def _footnotes_start(tail: list[list[str]], positions: NDArray[np.int64]) -> int:
    """Footnotes are lone pieces of text at the end, set apart from wider rows by a blank row or a comment mark."""
    start = lone = len(tail)
    while lone > 0 and len(tail[lone - 1]) == 1 and not cells.readings(tail[lone - 1][0]):
        lone -= 1
        set_apart = lone > 0 and positions[lone] > positions[lone - 1] + 1 and " " in tail[lone][0]
        if set_apart or tail[lone][0].startswith(("# ", "```")):
            start = lone
    return start if lone else len(tail)


def _is_total(filled: list[str], frame: pl.DataFrame) -> bool:
    """Whether the last row is labelled as a total, and has a number larger than all those above it."""
    if not _TOTAL.fullmatch(filled[0]) or not all(map(cells.readings, filled[1:])):
        return False
    if any((column == filled[0]).sum() > 1 for column in frame):
        return False
    sizes = [[_size(cell) for cell in column.tail(1000)] for column in frame]
    return any(column[-1] > max(column[:-1]) for column in sizes)


def _size(cell: str | None) -> float:
    return min(map(abs, cells.readings(cell or "").values()), default=0)


def _check_widths(grid: Grid, layout: Layout, source: Table, notes: list[str]) -> None:
    unnamed = [grid.frame.to_series(index) for index in range(grid.frame.width) if index not in layout.names]
    strays = [grid.positions[row] for column in unnamed for row in np.flatnonzero(~_is_blank(column))[:1]]
    if (long := min(filter(None, [*strays, grid.long]), default=None)) is not None:
        raise TableError(
            f"{source.unit.capitalize()} {long} of {source.origin} has a cell outside the table's "
            f"{len(layout.names)} columns. Remove it, name its column, or quote any cell that holds the separator."
        )
    short = np.intersect1d(grid.short, as_array(grid.positions)) if len(grid.short) else grid.short
    if len(short) and grid.aligned:
        raise TableError(
            f"Line {short[0]} of {source.origin} lacks a cell, and spaces cannot show which. Write ? in its place."
        )
    if len(short):
        notes.append(f"Found too few cells on {_first_of(short, source.unit)}, and read the last columns as gaps.")


def _first_of(places: NDArray[np.int64], unit: str) -> str:
    return f"{unit} {places[0]}" + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
