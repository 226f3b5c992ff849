"""One reader for every source of cases. A file's format is detected from its content."""

import gzip
import io
import itertools
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

from nnes.errors import TableError, choices
from nnes.forks import check_tables_usable
from nnes.tables import databases, limits, text
from nnes.tables.arff import is_arff, read_arff
from nnes.tables.delimited import read_delimited
from nnes.tables.frames import from_memory
from nnes.tables.reading import Reading
from nnes.tables.records import is_json, is_json_lines, read_json, read_json_lines, read_parquet
from nnes.tables.summaries import EDGE, without_summaries
from nnes.tables.table import Table, joined
from nnes.urls import is_url

DETECT = Reading()
Names = Sequence[str] | None

_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{\\rtf": "a document",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
}


def read_table(source: object, reading: Reading = DETECT, expected: Names = None) -> Table:
    """A whole table, from a path, '-' for standard input, a frame, a dict of columns, a list of dicts or an array.

    `expected` names the columns that an expert was learned from, which helps to find the header.
    """
    check_tables_usable()
    if not isinstance(source, str | os.PathLike):
        return _with_decimal(source if isinstance(source, Table) else from_memory(source), reading)
    size = 0 if databases.is_database(source) else _size(source)
    limits.check(origin_of(source), size, limits.MOST_BYTES, "bytes")
    batches = _within_limits(_batches(source, reading, expected, whole=True))
    first = next(batches)
    if _looks_too_long(first, size):
        for _ in _within_limits(_batches(source, reading, expected, whole=True)):
            pass  # count the rows first without keeping them, so that a refusal needs little memory
    return _cases(joined([first, *batches]))


def read_batches(source: object, reading: Reading = DETECT, expected: Names = None) -> Iterator[Table]:
    """The rows of `read_table`, in batches of a few megabytes. Each batch has the notes that it gave rise to."""
    check_tables_usable()
    if isinstance(source, str | os.PathLike):
        categories = set[str]()
        for batch in _without_short_ends(_batches(source, reading, expected, whole=False)):
            yield _cases(batch, categories)
    else:
        yield read_table(source, reading, expected)


def _without_short_ends(batches: Iterator[Table]) -> Iterator[Table]:
    """A last few rows join the batch before them, since a total shows only beside its cases."""
    held = next(batches)
    for batch in batches:
        if batch.is_sheet and batch.rows <= 2 * EDGE and batch.rows * 2 < held.rows:
            held = joined([held, batch])
        else:
            yield held
            held = batch
    yield held


def _cases(table: Table, categories: set[str] | None = None) -> Table:
    """Delimited text may come from a spreadsheet, with its totals. A workbook's are gone already."""
    return without_summaries(table, categories) if table.is_sheet else table


def _with_decimal(table: Table, reading: Reading) -> Table:
    return replace(table, decimal=reading.decimal) if reading.decimal and table.decimal is None else table


def _size(source: str | os.PathLike[str]) -> int:
    """A file's bytes once unpacked, which a gzipped one gives in its last four. 0 for a pipe."""
    path = Path(source).expanduser()
    with suppress(OSError):
        if source != "-" and path.is_file():
            with path.open("rb") as file:
                packed = file.read(2) == _GZIP
                size = file.seek(-4, os.SEEK_END) + 4
                # A truncated file ends with arbitrary bytes, so cap the size at gzip's best compression ratio.
                return min(int.from_bytes(file.read(), "little"), 1100 * size) if packed else size
    return 0


def _looks_too_long(first: Table, size: int) -> bool:
    rows = first.rows * size // text.BLOCK_BYTES
    return first.unit == "line" and (rows > limits.MOST_ROWS or rows * len(first.names) > limits.MOST_CELLS)


def _within_limits(batches: Iterator[Table]) -> Iterator[Table]:
    rows = size = 0
    for batch in batches:
        rows, size = rows + batch.rows, size + int(batch.frame.estimated_size())
        limits.check_whole(batch.origin, rows, len(batch.names))
        limits.check(batch.origin, size, limits.MOST_BYTES, "bytes")
        yield batch


def origin_of(source: str | os.PathLike[str]) -> str:
    """What messages and records call a source. Of a URL, that is only the database's name."""
    if is_url(str(source)):
        return databases.name_of(str(source))
    return "standard input" if source == "-" else Path(source).name or str(source)


def name_for(source: str | os.PathLike[str]) -> str:
    """An expert's name by default: that of its file or database, without the extension."""
    return Path(origin_of(source) if is_url(str(source)) else source).stem


def _batches(path: str | os.PathLike[str], reading: Reading, expected: Names, whole: bool) -> Iterator[Table]:
    origin, rows = origin_of(path), 0
    if databases.is_database(path):
        yield from (_with_decimal(batch, reading) for batch in databases.read_query(path, origin, reading.query))
        return
    try:
        with _opened(path) as file:
            if reading.query:
                raise TableError(
                    f"{origin} is not a database, so `query=` does not apply. Give a SQLite file or a URL."
                )
            for batch in _by_format(file, origin, reading, expected, whole):
                rows += batch.rows
                yield _with_decimal(batch, reading)
    except (OSError, EOFError, zlib.error) as error:
        raise TableError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if not rows:
        raise TableError(f"{origin} has no cases. Add a row for each, below the header.")


def _opened(source: str | os.PathLike[str]) -> AbstractContextManager[IO[bytes]]:
    if source == "-":
        return nullcontext(getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode()))
    path = Path(source).expanduser()
    if path.is_dir():
        raise TableError(f"{source} is a folder. Give the path of one table.")
    if not path.exists():
        near = [other.name for other in path.parent.glob("*") if other.stem.casefold() == path.stem.casefold()]
        raise TableError(f"There is no file {source}. {choices(path.name, near) if near else 'Check the path.'}")
    return path.open("rb")


def _by_format(file: IO[bytes], origin: str, reading: Reading, expected: Names, whole: bool) -> Iterable[Table]:
    file = file if hasattr(file, "peek") else io.BufferedReader(cast(io.RawIOBase, file))
    start = cast(io.BufferedReader, file).peek(16)
    if start.startswith(_GZIP) and not isinstance(file, gzip.GzipFile):
        return _by_format(cast(IO[bytes], gzip.GzipFile(fileobj=file)), origin, reading, expected, whole)
    if start.startswith(_WORKBOOKS):
        from nnes.tables.workbooks import read_workbook

        return read_workbook(_seekable(file, origin), origin, reading, expected)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(_seekable(file, origin), origin, whole)
    if (origin.lower().endswith(".mat") and b"\0" in start[:4]) or re.match(rb"MATLAB \d\.\d MAT-", start):
        from nnes.tables.matlab import read_matlab

        return read_matlab(_seekable(file, origin), origin, reading.sheet, expected)
    for magic, kind in _NOT_TABLES.items():
        if start.startswith(magic):
            raise TableError(f"{origin} is {kind}, not a table. Save its table as CSV or as a workbook.")
    return _from_text(text.Text(file, origin, reading.encoding), reading, expected, whole)


def _seekable(file: IO[bytes], origin: str) -> IO[bytes]:
    if file.seekable() and not isinstance(file, gzip.GzipFile):
        return file
    return limits.buffered(iter(lambda: file.read(text.BLOCK_BYTES), b""), origin)


def _from_text(file: text.Text, reading: Reading, expected: Names, whole: bool) -> Iterator[Table]:
    blocks = file.blocks()
    first = next(blocks, b"")
    blocks = itertools.chain([first], blocks)
    batches: Iterable[Table]
    name = file.origin.lower()  # a file with a damaged start should still get its own format's error
    if is_arff(first) or name.endswith(".arff"):
        batches = read_arff(blocks, file.origin)
    elif is_json(first) or name.endswith((".json", ".jsonl", ".ndjson")):
        batches = (read_json_lines if is_json_lines(first) else read_json)(blocks, file.origin)
    else:
        batches = read_delimited(blocks, file.origin, reading, expected, whole)
    for batch in batches:
        yield replace(batch, notes=(*file.notes, *batch.notes))
        file.notes.clear()
