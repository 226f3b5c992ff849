"""Answers as a file, in the format that its extension names."""

import datetime
import io
import os
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from nnes import cells
from nnes.errors import TableError, UsageError, listing
from nnes.files import FileError, Source, writing
from nnes.tables import limits
from nnes.tables.table import texts_of
from nnes.threads import map_in_background

Frames = Iterable[pl.DataFrame]
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_LENGTH = 1_048_575, 16_384, 32_767
SHEET_DIGITS = 15
FIRST_SHEET_DAY = datetime.date(1900, 3, 1)  # Excel has no days before 1900, and takes that year for a leap year

_FORMULA_OR_BLANK = r"^(?:[=@\t\r]|[-+](?:[^\d.]|[\d.]*[^\d.])|$)"  # does not match a plain negative number
_NUMBER_OR_SIGNS = r"^(?:[-+][$€£¥]?[\d.,][\d.,' \u00a0\u202f]*(?:[eE][-+]?\d+)?\s?[%$€£¥]?|[-+]+|=)\s*$"
# What a spreadsheet can hold as a number without losing a leading zero or a sixteenth digit.
_PLAIN_NUMBER = r"^-?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?|\.[0-9]+)$"
_LABEL_NUMBER = r"^(?:-?[1-9][0-9]*|0|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9])$"  # what it also shows just as it was spelt


def write_table(
    frames: Frames,
    path: str | os.PathLike[str],
    overwrite: bool = False,
    sources: Sequence[Source] = (),
    labels: Collection[str] = (),
) -> None:
    """Write frames with the same columns as one table. '-' is CSV on standard output.

    `labels` names the columns in which a text such as 1.10 is a name, and so must keep its spelling.
    """
    if path == "-":
        return _to_standard_output(frames)
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise UsageError(f"Cannot tell a format from the name {path}. End it with one of {listing(_WRITERS)}.")
    write = _WRITERS[suffix]
    if suffix == ".xlsx":
        _check_replaceable(path)
        write = partial(write, labels=labels)
    with writing(path, overwrite, sources) as draft:
        return write(frames, draft)


def _to_standard_output(frames: Frames) -> None:
    sys.stdout.flush()
    for block in delimited(frames, ","):
        if sys.stdout.isatty():
            sys.stdout.write(cells.escape_controls(block.decode()))
        elif hasattr(sys.stdout, "buffer"):
            sys.stdout.buffer.write(block)  # UTF-8 in any locale, as a file would be
        else:
            sys.stdout.write(block.decode())
        sys.stdout.flush()


def delimited(frames: Frames, separator: str) -> Iterator[bytes]:
    """A block of text for each frame. The first starts with the header."""

    def spell(numbered: tuple[int, pl.DataFrame]) -> bytes:
        (index, frame), block = numbered, io.BytesIO()
        for part in [pl.DataFrame([frame.columns], orient="row"), frame] if index == 0 else [frame]:
            _escape_formulas(_flat(part)).write_csv(block, separator=separator, include_header=False)
        return block.getvalue()

    return map_in_background(spell, enumerate(frames))


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Only numbers, truth values, dates and text, with a null for NaN. Columns are numbered in place of their names."""
    columns = (column.alias("") for column in frame)
    return pl.DataFrame({str(index): _flat_column(column) for index, column in enumerate(columns)})


def _flat_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None)
    return column if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date) else texts_of(column)


def _escape_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """A leading apostrophe makes a spreadsheet show a cell as text, where it would run it as a formula."""
    text = pl.col(pl.String)
    # Comparing is three times as fast as matching a pattern, and rules out most cells.
    suspects = text.filter((text < ".") | text.is_between(pl.lit("="), pl.lit("A")))
    odd = frame.select(suspects.str.contains(_FORMULA_OR_BLANK).any())
    text = pl.col([column.name for column in odd if column.item()])
    formula = text.str.contains(_FORMULA_OR_BLANK) & ~text.str.contains(_NUMBER_OR_SIGNS)
    # polars writes an empty text as a pair of quotes, and a null as nothing.
    return frame.with_columns(pl.when(text == "").then(None).when(formula).then("'" + text).otherwise(text).name.keep())


def _write_delimited(frames: Frames, path: Path, separator: str) -> None:
    with path.open("wb") as file:
        file.writelines(delimited(frames, separator))


def _write_json_lines(frames: Frames, path: Path) -> None:
    with path.open("wb") as file:
        for frame in frames:
            frame.with_columns(pl.col(pl.Binary).bin.encode("hex")).write_ndjson(file)  # JSON has no bytes


def _write_parquet(frames: Frames, path: Path) -> None:
    """Batches wait on disk, since a late one may widen a column's type."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".nnes-") as folder:
        parts = []
        for index, frame in enumerate(frames):
            frame.write_parquet(part := Path(folder, f"{index}.parquet"), compression="lz4")
            parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
        with path.open("wb") as file:
            pl.concat(parts or [pl.LazyFrame()], how="vertical_relaxed").sink_parquet(file)


def _check_replaceable(path: str | os.PathLike[str]) -> None:
    """A table has one sheet, so in place of a workbook of several it would delete the others."""
    from python_calamine import CalamineError, CalamineWorkbook

    if not (file := Path(path).expanduser()).is_file():
        return
    with suppress(CalamineError, OSError), CalamineWorkbook.from_path(file) as book:
        if len(book.sheet_names) > 1:
            raise FileError(f"Writing to {path} would delete its sheets {listing(book.sheet_names)}. Name a new file.")


def _write_workbook(frames: Frames, path: Path, labels: Collection[str]) -> None:
    import xlsxwriter

    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with tempfile.TemporaryDirectory() as folder, path.open("wb") as file:
        options = {"constant_memory": True, "tmpdir": folder, "default_date_format": "yyyy-mm-dd", **as_text}
        with xlsxwriter.Workbook(file, options) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.add_write_handler(str, _write_text)
            sheet.add_write_handler(datetime.date, _write_date)
            for index, row in enumerate(_sheet_rows(frames, labels)):
                sheet.write_row(index, 0, row)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> int:
    """Always as a string: xlsxwriter would otherwise take {=...} for a formula."""
    if len(text) > SHEET_CELL_LENGTH:
        raise TableError(f"Row {row + 1} has a cell that is too long for a workbook. Write to .csv or .parquet.")
    return sheet.write_string(row, column, text, *style)


def _write_date(sheet: Any, row: int, column: int, day: datetime.date, *style: object) -> int:
    if day < FIRST_SHEET_DAY:
        return sheet.write_string(row, column, day.isoformat(), *style)
    return sheet.write_datetime(row, column, day, *style)


def _sheet_rows(frames: Frames, labels: Collection[str]) -> Iterator[Iterable[object]]:
    rows, fix = 0, "That is for a workbook: write to .csv or .parquet."
    for index, frame in enumerate(frames):
        rows += frame.height
        limits.check("The output", rows, SHEET_ROWS, "rows", fix)
        limits.check("The output", frame.width, SHEET_COLUMNS, "columns", fix)
        if index == 0:
            yield frame.columns
        named = zip(frame.columns, _flat(frame), strict=True)
        yield from pl.DataFrame([_for_sheet(column, name in labels) for name, column in named]).iter_rows()


def _for_sheet(column: pl.Series, has_labels: bool) -> pl.Series:
    """Numbers that came as text go back as numbers, and whole numbers too long for a sheet as text."""
    if column.dtype != pl.String and not column.dtype.is_integer():
        return column
    texts = column.cast(pl.String).replace("", None)
    if not texts.str.contains(_LABEL_NUMBER if has_labels else _PLAIN_NUMBER).all():
        return texts
    too_long = has_labels and (texts.str.len_bytes() > SHEET_DIGITS).any()
    return texts if too_long else texts.cast(pl.Float64)


_WRITERS: dict[str, Callable[..., None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
}
