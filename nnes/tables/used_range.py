"""The size of a workbook's used range, checked before the workbook is opened.

calamine allocates every cell up to the last used row and column, so one stray cell could exhaust the memory.
"""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from nnes.tables import limits

_EXCEL_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([ />][^<>]*)")
_REPEATS = re.compile(rb'-repeated="(\d+)"')


def check_used_range(file: IO[bytes], origin: str) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            limits.check_objects(origin, size=sum(part.file_size for part in archive.infolist()))
            size = max((_size(archive, name) for name in archive.namelist()), default=0)
        fix = "Delete any stray cells far from the table, or save it as CSV."
        limits.check(origin, size, limits.MOST_OBJECT_CELLS, "cells up to a sheet's last row and column", fix)
    file.seek(0)


def _size(archive: zipfile.ZipFile, name: str) -> int:
    if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
        return _excel_size(_chunks(archive, name))
    return _open_document_size(_chunks(archive, name)) if name == "content.xml" else 0


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as part:
        while chunk := part.read(1 << 22):
            yield chunk


def _excel_size(chunks: Iterator[bytes]) -> int:
    rows = columns = 0
    for found in filter(None, map(_EXCEL_CELL.findall, chunks)):
        rows = max(rows, int(found[-1][1]))
        columns = max(columns, *map(_column_number, {letters for letters, _ in found}))
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _open_document_size(chunks: Iterator[bytes]) -> int:
    """Its cells have no addresses, only counts of how often each row and cell repeats."""
    size = row = column = columns = 0
    for kind, attributes in (tag for chunk in chunks for tag in _OPEN_TAG.findall(chunk)):
        count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
        if not kind:
            row = columns = 0
        elif kind == b"-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in attributes:
                columns = max(columns, column)
                size = max(size, row * columns)
    return size
