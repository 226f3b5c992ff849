"""Excel and OpenDocument workbooks."""

import itertools
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np
import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from nnes import cells
from nnes.errors import TableError, choices, listing
from nnes.tables import limits
from nnes.tables.frames import native_column
from nnes.tables.hidden import Unseen, find_unseen
from nnes.tables.layout import HEAD_ROWS, find_layout
from nnes.tables.reading import Reading
from nnes.tables.rows import clear, first_of, grid_of, to_table, with_unnamed_columns
from nnes.tables.summaries import without_summaries
from nnes.tables.table import Table
from nnes.tables.used_range import check_used_range


def read_workbook(file: IO[bytes], origin: str, reading: Reading, expected: Sequence[str] | None) -> list[Table]:
    try:
        check_used_range(file, origin)
        with CalamineWorkbook.from_filelike(file) as book:
            sheet, others = _chosen_sheet(book, origin, cells.spell(reading.sheet))
            limits.check_objects(origin, cells=sheet.height * sheet.width)
            rows, unseen = _rows(sheet), find_unseen(file, book.sheet_names.index(sheet.name))
    except PasswordError:
        raise TableError(f"{origin} is locked with a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, SyntaxError, KeyError) as error:
        raise TableError(
            f"{origin} is damaged, or is not a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    notes = (f"Read sheet '{sheet.name}'. For another, give `sheet=`: {listing(others)}.",) if others else ()
    rows = {place: row for place, row in rows.items() if place >= reading.header_row}
    source = Table(pl.DataFrame(), origin, notes + _check_formulas(rows, unseen, origin), decimal=reading.decimal)
    table = without_summaries(_table(rows, source, reading.header, expected))
    return [_without_hidden(table, unseen)] if table.rows else []


def _chosen_sheet(book: CalamineWorkbook, origin: str, wanted: str) -> tuple[CalamineSheet, list[str]]:
    """The sheet to read, and the others that might have been meant."""
    names = book.sheet_names
    if wanted:
        index = cells.Labels(names).find(wanted)
        index = int(wanted) - 1 if index is None and wanted.isdecimal() else index
        if index is None or not 0 <= index < len(names):
            raise TableError(f"There is no sheet '{wanted}' in {origin}. {choices(wanted, names)}")
        return _sheet(book, names[index]), []
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible] or names
    if not shown:
        raise TableError(f"{origin} has no sheets.")
    # A cover or a page of remarks often comes first, and is a single column or row.
    sheets = (_sheet(book, name) for name in shown)
    chosen = next((sheet for sheet in sheets if min(sheet.height, sheet.width) > 1), None)
    chosen = chosen or max((_sheet(book, name) for name in shown), key=lambda sheet: sheet.height)
    return chosen, [name for name in names if name != chosen.name]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: CalamineSheet) -> dict[int, list[Any]]:
    """Native cells by row number. A cell merged down several rows belongs to each of them."""
    top, left = sheet.start or (0, 0)
    rows: dict[int, list[Any]] = dict(enumerate(sheet.to_python(preserve_errors=True, empty_as_none=True), top + 1))
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (first, column), (last, _) in sheet.merged_cell_ranges:
            if first + 1 in rows and 0 <= column - left < sheet.width:
                for row in range(first + 2, min(last + 1, top + len(rows)) + 1):
                    rows[row][column - left] = rows[first + 1][column - left]
    return rows


def _check_formulas(rows: dict[int, list[Any]], unseen: Unseen, origin: str) -> tuple[str, ...]:
    """Refuse cases whose formulas have no results. A few rows of nothing else, as totals are, are only dropped."""
    places = [place for place in unseen.uncalculated if place >= min(rows, default=0)]
    has_numbers = any(isinstance(cell, int | float) and cell for place in places for cell in rows.get(place, ()))
    if has_numbers or (places and len(places) * 3 > len(rows)):
        raise TableError(
            f"The formulas in {origin} were never calculated, so it has no value for {unseen.uncalculated[places[0]]}. "
            "Open it in a spreadsheet program, recalculate it and save it."
        )
    for place in places:
        rows.pop(place, None)
    return (f"Left out {first_of(np.array(places), 'row')}, whose formulas were never calculated.",) if places else ()


def _without_hidden(table: Table, unseen: Unseen) -> Table:
    """Rows hidden by hand were put aside on purpose. A filter or a collapsed group only changes the view."""
    places, notes = np.asarray(table.positions), list(table.notes)
    hidden, folded = np.isin(places, unseen.hidden), np.isin(places, unseen.folded)
    if hidden.all():
        raise TableError(f"All the rows of {table.origin} are hidden. Unhide those that are cases.")
    if folded.any():
        notes.append(f"Kept the {_hidden_rows(places[folded])}, which a filter or a collapsed group hides.")
    if not hidden.any():
        return replace(table, notes=tuple(notes))
    notes.append(f"Left out the {_hidden_rows(places[hidden])}. Unhide any that are cases.")
    return without_summaries(replace(table.take(~hidden), notes=tuple(notes)))  # a total may be of the visible rows


def _hidden_rows(places: np.typing.NDArray[np.int64]) -> str:
    return f"hidden row {places[0]}" if len(places) == 1 else f"{len(places):,} hidden rows, from row {places[0]}"


def _table(rows: dict[int, list[Any]], source: Table, header: int | None, expected: Sequence[str] | None) -> Table:
    texts = {place: [_text(cell) for cell in row] for place, row in rows.items()}
    layout = find_layout(dict(itertools.islice(texts.items(), HEAD_ROWS)), source.origin, "row", header, expected)
    body = {place: row for place, row in texts.items() if place >= layout.first_case}
    notes, width = [*source.notes, *layout.notes], len(next(iter(texts.values())))
    grid = clear(grid_of(body, width), layout, "row", notes, is_last=True)
    layout = with_unnamed_columns(grid, replace(layout, room=width), notes)
    source = replace(source, notes=tuple(notes), headerless=not layout.header)
    return _native(to_table(grid, layout, source), rows, layout.names)


def _native(table: Table, rows: dict[int, list[Any]], names: Mapping[int, str]) -> Table:
    """The same cases, with the sheet's own numbers and dates in place of their text."""
    cases = [rows[place] for place in table.positions]
    frame = pl.DataFrame({name: native_column([_value(case[at]) for case in cases]) for at, name in names.items()})
    errors = [
        f"{case[index].value} in row {place} of '{name}'"
        for place, case in zip(table.positions, cases, strict=True)
        for index, name in names.items()
        if isinstance(case[index], CellError)
    ]
    more = f", and {len(errors) - 1:,} more" if len(errors) > 1 else ""
    gaps = [f"Read the sheet's errors as gaps: {errors[0]}{more}."] if errors else []
    return replace(table, frame=frame, notes=(*table.notes, *gaps))


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else cells.spell(cell)


def _value(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:  # a sheet has no integers of its own
        return int(cell)
    return None if isinstance(cell, CellError) else cell
