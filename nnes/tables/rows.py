"""Which rows below a header are cases: not the blank ones, a repeated header, a comment or a footnote."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import TableError, listing
from nnes.tables.headers import Row
from nnes.tables.layout import Layout
from nnes.tables.table import Indices, Positions, Table, as_array, as_declared, distinct_names, numbered

MOST_FOOTNOTES = 20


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


def grids_to_tables(grids: Iterator[Grid], layout: Layout, source: Table, whole: bool) -> Iterator[Table]:
    """Each grid's cases, under their columns' names. Only a `whole` table may gain a column after its first batch."""
    source = replace(source, headerless=not layout.header)
    notes, may_widen = list(layout.notes), True
    for grid, following in itertools.pairwise(itertools.chain(grids, [None])):
        assert grid is not None
        cases = clear(grid, layout, source.unit, notes, is_last=following is None or not following.frame.height)
        if may_widen:
            layout = with_unnamed_columns(cases, layout, notes)
        if cases.frame.height:
            yield to_table(cases, layout, replace(source, notes=tuple(notes)))
            notes, may_widen = [], whole


def clear(grid: Grid, layout: Layout, unit: str, notes: list[str], is_last: bool) -> Grid:
    """Drop the rows that are plainly no cases."""
    _drop(grid, _blank_rows(grid.frame))
    _drop_repeated_headers(grid, layout, unit, notes)
    if is_last:
        _drop_footnotes(grid, unit, notes)
    _drop_comments(grid, unit, notes)
    return grid


def with_unnamed_columns(grid: Grid, layout: Layout, notes: list[str]) -> Layout:
    """Name the columns that begin below the first rows, or lie to the right of the last name."""
    spare = [index for index in range(min(grid.frame.width, layout.room)) if index not in layout.names]
    filled = {index: ~_is_blank(grid.frame.to_series(index)) for index in spare}
    if not (used := [index for index in spare if filled[index].any()]):
        return layout
    margin = min(*layout.names, *used)
    names, _ = distinct_names([*layout.names.values(), *(numbered(index - margin) for index in used)])
    notes.append(f"Gave a name to each column that had none: {listing(names[len(layout.names) :])}.")
    declared = layout.declared
    if layout.header and not declared.targets and filled[used[-1]].mean() < 0.5:  # remarks in the margin are no target
        declared = replace(declared, targets=(max(layout.names),))
    return replace(layout, names=dict(sorted(zip([*layout.names, *used], names, strict=True))), declared=declared)


def to_table(grid: Grid, layout: Layout, source: Table) -> Table:
    notes, declared = list(source.notes), layout.declared
    _check_widths(grid, layout, source, notes)
    columns = {index: grid.frame.to_series(index).alias(name) for index, name in layout.names.items()}
    frame = pl.DataFrame([as_declared(each) if at in declared.categories else each for at, each in columns.items()])
    targets, ignored = (
        tuple(layout.names[at] for at in own if at in columns) for own in (declared.targets, declared.ignored)
    )
    return replace(source, frame=frame, positions=grid.positions, notes=tuple(notes), targets=targets, ignored=ignored)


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
        notes.append(f"Skipped the header where it is repeated, on {first_of(as_array(grid.positions)[rows], unit)}.")
        _drop(grid, rows)


def _drop_comments(grid: Grid, unit: str, notes: list[str]) -> None:
    """A comment starts with '# ', and leaves the other columns empty."""
    if grid.frame.width > 1 and grid.frame.to_series(1).has_nulls():
        is_comment = pl.first().str.starts_with("# ") & pl.all_horizontal(pl.nth(range(1, grid.frame.width)).is_null())
        if len(rows := grid.frame.select(is_comment).to_series().arg_true().to_numpy()):
            notes.append(f"Skipped the comment on {first_of(as_array(grid.positions)[rows], unit)}.")
            _drop(grid, rows)


def _drop_footnotes(grid: Grid, unit: str, notes: list[str]) -> None:
    start = max(grid.frame.height - MOST_FOOTNOTES, 0)
    tail = [[cell.strip() for cell in row if cell and cell.strip()] for row in grid.frame[start:].rows()]
    end = start + _footnotes_start(tail, as_array(grid.positions[start:]))
    if end < grid.frame.height:
        excerpt = cells.excerpt(", ".join(tail[end - start]))
        notes.append(f"Skipped the footnotes from {unit} {grid.positions[end]}: '{excerpt}'.")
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
        notes.append(f"Found too few cells on {first_of(short, source.unit)}, and read the last columns as gaps.")


def first_of(places: NDArray[np.int64], unit: str) -> str:
    return f"{unit} {places[0]}" + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
