"""How large a table may be. Past these, nnes refuses at once, where it would otherwise run out of memory."""

import io
from collections.abc import Iterable

from nnes.errors import TableError

# For a table that is held whole. One that is answered in batches may be of any length.
MOST_ROWS = 20_000_000
MOST_CELLS = 100_000_000
MOST_BYTES = 2_000_000_000
MOST_LABELS = 2_000_000

# For any table.
MOST_COLUMNS = 20_000
MOST_CELL_LENGTH = 131_072  # the csv module's own limit
MOST_LINE_BYTES = 16_000_000

# Workbooks, ARFF and plain JSON pass through Python objects, which take several times the memory.
MOST_OBJECT_CELLS = 20_000_000
MOST_OBJECT_BYTES = 500_000_000


def check(origin: str, count: int, most: int, things: str, fix: str = "Use a part of it.") -> None:
    if count > most:
        raise TableError(f"{origin} has more than {most:,} {things}, which is the limit. {fix}")


def check_width(origin: str, columns: int) -> None:
    check(origin, columns, MOST_COLUMNS, "columns", "Each case should be a row, and each attribute a column.")


def check_whole(origin: str, rows: int, columns: int) -> None:
    check(origin, rows, MOST_ROWS, "rows")
    check(origin, rows * columns, MOST_CELLS, "cells")


def check_objects(origin: str, cells: int = 0, size: int = 0) -> None:
    fix = "Save it as CSV or Parquet, which may be larger."
    check(origin, cells, MOST_OBJECT_CELLS, "cells", fix)
    check(origin, size, MOST_OBJECT_BYTES, "bytes of content", fix)


def buffered(blocks: Iterable[bytes], origin: str) -> io.BytesIO:
    """All the blocks in memory, for a format that cannot be read in batches."""
    content = io.BytesIO()
    for block in blocks:
        check_objects(origin, size=content.tell() + content.write(block))
    content.seek(0)
    return content
