"""JSON Lines, plain JSON and Parquet: formats whose cells come with names and types."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import numpy as np
import polars as pl

from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.frames import from_memory
from nnes.tables.table import Positions, Table

BATCH_CELLS = 1_000_000


def is_json(block: bytes) -> bool:
    return b"".join(block[:200].split()).startswith((b'{"', b'[{"', b"{}", b"[{}", b"[]"))


def is_json_lines(block: bytes) -> bool:
    """Whether the first line is a case in itself, and not one document or the start of one."""
    with suppress(ValueError, RecursionError):
        line, _, rest = block.strip().partition(b"\n")
        case = json.loads(line)
        return isinstance(case, dict) and (bool(rest) or not any(isinstance(cell, list) for cell in case.values()))
    return False


def read_json(blocks: Iterator[bytes], origin: str) -> list[Table]:
    text = limits.buffered(blocks, origin).getvalue()
    document = _parsed(text, origin, 1) if text.strip() else None
    return [from_memory(_cases_in(document), origin)] if document else []


def _cases_in(document: object) -> object:
    """Cases are often wrapped, as in {"data": [...]}."""
    members = document.values() if isinstance(document, dict) else ()
    lists = [member for member in members if isinstance(member, list) and member and isinstance(member[0], dict)]
    return lists[0] if len(lists) == 1 else document


def _parsed(text: bytes, origin: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise TableError(f"Line {first_line + error.lineno - 1} of {origin} is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise TableError(f"Line {first_line} of {origin} starts JSON that is too deep or long for a table.") from None


def read_json_lines(blocks: Iterator[bytes], origin: str) -> Iterator[Table]:
    schema: pl.Schema | None = None
    line = 1
    for block in blocks:
        lines = range(line, line + block.count(b"\n"))
        line = lines.stop
        if block.isspace():
            continue
        frame = _read_with_polars(block, len(lines), schema or _schema(block, origin))
        frame, positions = (frame, lines) if frame is not None else _read_by_line(block, origin, lines.start)
        schema = schema or frame.schema
        yield Table(_with_keys(frame, schema.names(), origin, positions), origin, unit="line", positions=positions)


def _schema(block: bytes, origin: str) -> pl.Schema:
    with suppress(pl.exceptions.PolarsError):
        schema = pl.scan_ndjson(block).collect_schema()
        limits.check_width(origin, len(schema))
        return schema
    return pl.Schema()


def _read_with_polars(block: bytes, lines: int, schema: pl.Schema) -> pl.DataFrame | None:
    """The block's cases, or None unless each line is one case with no key outside the schema."""
    try:
        # As text first, because polars turns a cell that does not fit its column's type into a null.
        texts = pl.read_ndjson(block, schema=dict.fromkeys(schema, pl.String))
    except pl.exceptions.PolarsError:
        return None
    # polars also drops unknown keys in silence, so compare the keys in the text with the cells that it read.
    nulls = sum(texts.null_count().row(0)) if texts.width else 0
    unread = block.count(b'":') - (texts.height * texts.width - nulls)
    if nulls:
        unread -= block.count(b'":null') + block.count(b'": null')
    if unread or not texts.height == lines == block.count(b"\n{") + block.startswith(b"{") or not schema:
        return None
    return pl.DataFrame({column.name: _typed(column.alias(""), schema[column.name]) for column in texts})


def _read_by_line(block: bytes, origin: str, first: int) -> tuple[pl.DataFrame, Positions]:
    cases = {at: _parsed(line, origin, at) for at, line in enumerate(block.split(b"\n"), first) if line.strip()}
    for at, case in cases.items():
        if not isinstance(case, dict):
            raise TableError(f'Line {at} of {origin} is not a case. Write each as an object: {{"name": value, ...}}.')
    return from_memory(list(cases.values()), origin).frame, np.fromiter(cases, np.int64)


def _typed(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    if dtype == pl.Boolean and texts.drop_nulls().is_in(["true", "false"]).all():
        return texts == "true"
    for fit in [dtype, pl.Float64()] if dtype in (pl.Int64, pl.Float64) else []:
        if (numbers := texts.cast(fit, strict=False)).null_count() == texts.null_count():
            return numbers
    return texts


def _with_keys(frame: pl.DataFrame, names: list[str], origin: str, positions: Positions) -> pl.DataFrame:
    """Every batch has the first one's columns."""
    present = set(frame.columns)
    for name in sorted(present - set(names)):
        for row in frame.get_column(name).alias("").is_not_null().arg_true()[:1]:
            raise TableError(
                f"Line {positions[row]} of {origin} has the key '{name}', which is in none of the first lines. "
                "Add it to the first line, as null."
            )
    blank = pl.Series([None]).new_from_index(0, frame.height)
    return pl.DataFrame({name: frame.get_column(name) if name in present else blank for name in names})


def read_parquet(file: IO[bytes], origin: str, whole: bool) -> Iterator[Table]:
    try:
        cases = pl.scan_parquet(file)
        rows, columns = cases.select(pl.len()).collect().item(), len(cases.collect_schema())
        limits.check_width(origin, columns)
        if whole:
            limits.check_whole(origin, rows, columns)
        step = max(rows if whole else BATCH_CELLS // max(columns, 1), 1)
        for start in range(0, rows, step):
            frame = cases.slice(start, step).collect()
            yield Table(frame, origin, positions=range(start + 1, start + 1 + frame.height))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TableError(f"{origin} is a damaged Parquet file ({str(error).splitlines()[0]}). Save it again.") from None
