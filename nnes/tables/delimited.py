"""CSV and its relatives. polars reads regular blocks; the csv module reads the rest, and finds any line at fault."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.headers import Evidence, is_number
from nnes.tables.layout import HEAD_ROWS, find_layout
from nnes.tables.reading import Reading
from nnes.tables.rows import Grid, grid_of, grids_to_tables
from nnes.tables.separators import SPACES, WIDE_SPACES, find_separator, records
from nnes.tables.table import Table

HEAD_BYTES = 200_000


def read_delimited(
    blocks: Iterator[bytes], origin: str, reading: Reading, expected: Sequence[str] | None, whole: bool
) -> Iterator[Table]:
    first = _from_line(reading.header_row, blocks)
    separator, first = _separator(first, reading)
    parser = _Parser(origin, separator)
    head = _with_row_names(parser.head(first), first, separator)
    layout = find_layout(head, origin, "line", reading.header, expected)
    parser.width = max([layout.width, *(len(row) for line, row in head.items() if line >= layout.first_case)])
    parser.width = max(parser.width, len(layout.header))
    parser.may_widen = not layout.header
    parser.full_width = layout.width
    source = Table(
        pl.DataFrame(), origin, unit="line", decimal=reading.decimal, plain_points=separator == ",", is_sheet=True
    )
    return grids_to_tables(parser.grids(itertools.chain([first], blocks), layout.first_case), layout, source, whole)


def _from_line(line: int, blocks: Iterator[bytes]) -> bytes:
    """The first block, with the lines above this one left blank."""
    *above, block = next(blocks, b"").split(b"\n", max(line - 1, 0))
    return b"\n" * len(above) + block


def _with_row_names(head: dict[int, list[str]], block: bytes, separator: str) -> dict[int, list[str]]:
    """R writes each row's name first, and no name for that column. Between commas, only its quotes show this."""
    (line, header), *cases = [(line, row) for line, row in head.items() if any(row)] or [(1, [])]
    names = [row[0] for _, row in cases if len(row) == len(header) + 1 and row[-1]]
    if len(header) < 2 or len(set(names)) < max(len(cases), 1) or any(map(is_number, header)):
        return head
    is_quoted = b'\n"%s"' % names[0].encode() in block
    is_counted = names == [str(count + 1) for count in range(len(names))]
    is_spaced = separator.isspace() and (is_counted or not any(map(is_number, names)))
    has_names = Evidence.of(cases[0][1], [row for _, row in cases[1:]]).names
    return head | {line: ["", *header]} if (is_quoted or is_spaced) and not has_names else head


def _separator(block: bytes, reading: Reading) -> tuple[str, bytes]:
    """The separator, and the block with Excel's `sep=` line, if any, left blank."""
    line = block[: block.find(b"\n", 0, 30) + 1]
    declared = line.replace(b'"', b"").lower()
    if declared.startswith(b"sep=") and len(declared) > 5 and declared.isascii():
        return reading.separator or chr(declared[4]), block[len(line) - 1 :]
    if reading.separator and reading.separator != SPACES:
        return reading.separator, block
    found = find_separator(_first_lines(block))
    return (SPACES if reading.separator and found != WIDE_SPACES else found), block


def _first_lines(block: bytes) -> list[str]:
    taken: list[str] = []
    size = 0
    blank = len(block[:HEAD_BYTES]) - len(block[:HEAD_BYTES].lstrip(b"\n"))
    for line in itertools.islice(io.BytesIO(block), blank + HEAD_ROWS):
        taken.append(line.decode())
        size += len(line)
        if size > HEAD_BYTES and len(taken) > 10:
            break
    return taken


class _Parser:
    def __init__(self, origin: str, separator: str) -> None:
        self.origin = origin
        self.separator = separator
        self.width = 0  # of the widest of the first rows
        self.full_width = 0  # of a row that fills every column in use
        self.may_widen = False  # with no header, the widest row sets the width

    def head(self, block: bytes) -> dict[int, list[str]]:
        """The first rows, by line."""
        lines = _first_lines(block)
        whole = sum(len(line.encode()) for line in lines) == len(block)
        rows, _ = self._read_with_csv(lines, 1)
        if len(rows) < 2 and not whole:  # a quoted cell runs on past the first lines
            rows, _ = self._read_with_csv(_lines(block), 1)
        if not rows and lines:
            raise self._unclosed(1)
        return dict(itertools.islice(itertools.dropwhile(lambda item: not any(item[1]), rows.items()), HEAD_ROWS))

    def grids(self, blocks: Iterator[bytes], first_case: int) -> Iterator[Grid]:
        line, rest = 1, b""
        for block in blocks:
            block = rest + block
            if line < first_case:
                *above, block = block.split(b"\n", first_case - line)
                line += len(above)
            lines = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            grid, rest = self._read_with_polars(block, line, lines), b""
            if grid is None:
                rows, rest = self._read_with_csv(_lines(block), line)
                grid = self._grid(rows)
            yield grid
            line += lines - rest.count(b"\n")
        if rest:
            raise self._unclosed(line)

    def _read_with_polars(self, block: bytes, line: int, lines: int) -> Grid | None:
        """The block's cells, if each line is one row of the right width, with no quote out of place."""
        separator = self.separator.encode()
        if self.separator in (SPACES, WIDE_SPACES) or (b'"' in block and _has_loose_quotes(block, separator)):
            return None
        # A header of our own fixes the width, and keeps polars from taking the first bytes for a compressed file's.
        header = separator.join(b"%d" % index for index in range(self.width)) + b"\n"
        try:
            frame = pl.read_csv(header + block, separator=self.separator, infer_schema=False)
        except pl.exceptions.PolarsError:
            return None
        if frame.height != lines or _has_long_cells(block, frame):
            return None
        grid = Grid(frame, range(line, line + lines))
        if frame.to_series(self.full_width - 1).has_nulls():
            grid.short = np.flatnonzero(_widths(block, separator) < self.full_width) + line
        return grid

    def _read_with_csv(self, lines: list[str], first: int) -> tuple[dict[int, list[str]], bytes]:
        """Rows by their first line, and the text of a last row whose quote is still open."""
        reader = records(lines, self.separator, strict=True)
        rows: dict[int, list[str]] = {}
        done = 0
        try:
            for row in reader:
                rows[first + done], done = row, reader.line_num
        except csv.Error as error:
            if "field larger" in str(error):
                raise TableError(
                    f"Line {first + done} of {self.origin} has a cell of more than {limits.MOST_CELL_LENGTH:,} "
                    "characters, which is the limit. Is a quote left open?"
                ) from None
            if "end of data" not in str(error):
                raise self._unclosed(first + done) from None
        return rows, "".join(lines[done:]).encode()

    def _grid(self, rows: dict[int, list[str]]) -> Grid:
        rows = {line: row for line, row in rows.items() if row}
        if self.may_widen:
            self.width = max([self.width, *map(len, rows.values())])
            limits.check_width(self.origin, self.width)
        grid = grid_of(rows, self.width)
        grid.short = np.array([line for line, row in rows.items() if len(row) < self.full_width], dtype=np.int64)
        grid.aligned = self.separator in (SPACES, WIDE_SPACES)
        return grid

    def _unclosed(self, line: int) -> TableError:
        return TableError(
            f"Line {line} of {self.origin} has a quote that is not closed at the end of its cell. "
            'Close it, and write a quote inside a quoted cell twice ("").'
        )


def _lines(block: bytes) -> list[str]:
    return io.StringIO(block.decode(), newline="\n").readlines()


def _has_loose_quotes(block: bytes, separator: bytes) -> bool:
    """Whether any quote neither opens a cell, closes one, nor escapes another quote."""
    codes = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    # The block ends with a line end, which also serves as the byte before its first.
    outside = np.concatenate([codes[quotes[0::2] - 1], codes[quotes[1::2] + 1]])
    return len(quotes) % 2 == 1 or bool(outside.tobytes().translate(None, b'"\n' + separator))


def _has_long_cells(block: bytes, frame: pl.DataFrame) -> bool:
    step = limits.MOST_CELL_LENGTH // 2
    if all(block.find(b"\n", start, start + step) >= 0 for start in range(0, len(block), step)):
        return False
    return frame.select(pl.any_horizontal(pl.all().str.len_chars() > limits.MOST_CELL_LENGTH).any()).item()


def _widths(block: bytes, separator: bytes) -> np.typing.NDArray[np.int64]:
    """How many cells each line has, at most."""
    codes = np.frombuffer(block, np.uint8)
    marks = codes[(codes == ord(separator)) | (codes == ord("\n"))]
    return np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)
