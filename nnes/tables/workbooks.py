"""Excel and OpenDocument workbooks."""

import itertools
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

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
from nnes.tables.layout import HEAD_ROWS, find_layout
from nnes.tables.reading import Reading
from nnes.tables.rows import grid_of, grids_to_tables
from nnes.tables.table import Table
from nnes.tables.used_range import check_used_range


def read_workbook(file: IO[bytes], origin: str, reading: Reading, expected: Sequence[str] | None) -> list[Table]:
    try:
        check_used_range(file, origin)
        with CalamineWorkbook.from_filelike(file) as book:
            sheet, others = _chosen_sheet(book, origin, cells.spell(reading.sheet))
            limits.check_objects(origin, cells=sheet.height * sheet.width)
            rows = _rows(sheet)
    except PasswordError:
        raise TableError(f"{origin} is locked with a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(
            f"{origin} is damaged, or is not a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    notes = (f"Read sheet '{sheet.name}'. For another, give `sheet=`: {listing(others)}.",) if others else ()
    return _tables(rows, Table(pl.DataFrame(), origin, notes, decimal=reading.decimal), reading.header, expected)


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


def _tables(
    rows: dict[int, list[Any]], source: Table, header: bool | None, expected: Sequence[str] | None
) -> list[Table]:
    texts = {place: [_text(cell) for cell in row] for place, row in rows.items()}
    layout = find_layout(dict(itertools.islice(texts.items(), HEAD_ROWS)), source.origin, "row", header, expected)
    body = {place: row for place, row in texts.items() if place >= layout.first_case}
    grid = grid_of(body, len(next(iter(texts.values()))))
    tables = grids_to_tables(iter([grid]), layout, source)
    return [_native(table, rows, layout.names, source.notes) for table in tables]


def _native(table: Table, rows: dict[int, list[Any]], names: Mapping[int, str], notes: Sequence[str]) -> Table:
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
    return replace(table, frame=frame, notes=(*notes, *table.notes, *gaps))


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else cells.spell(cell)


def _value(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:  # a sheet has no integers of its own
        return int(cell)
    return None if isinstance(cell, CellError) else cell
