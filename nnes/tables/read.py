"""One reader for every source of cases."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from nnes.tables.reading import Reading
from nnes.tables.table import Table

WORK_IT_OUT = Reading()


def read_table(source: object, reading: Reading = WORK_IT_OUT, expected: Sequence[str] | None = None) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        frame = pl.read_csv(Path(source), infer_schema=False, glob=False, separator=reading.separator or ",")
        return Table(frame, Path(source).name, unit="line", positions=range(2, frame.height + 2))
    if isinstance(source, np.ndarray):
        names = [f"column_{index + 1}" for index in range(source.shape[1])]
        return Table(pl.DataFrame(source, schema=names, orient="row"), headerless=True)
    return Table(pl.DataFrame(source, strict=False))  # type: ignore[arg-type]


def read_batches(
    source: object, reading: Reading = WORK_IT_OUT, expected: Sequence[str] | None = None
) -> Iterator[Table]:
    yield read_table(source, reading, expected)
