"""Solved cases in typed columns: what a table is read into, and what teaching and cross-validation learn from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nnes.arrays import Array, fingerprints
from nnes.model.columns import BLANK, UNKNOWN, Column
from nnes.model.targets import Target
from nnes.tables.table import Table

Typed = tuple[Column, Array]  # a column and its cells (cases,), coded as facts are


@dataclass(frozen=True, eq=False)
class TypedCases:
    """Each column holds its type and conventions, such as its notation. An expert learned from it keeps them."""

    columns: tuple[Column, ...]  # the attributes, then the targets
    cells: Array  # (columns, cases). Teaching allows UNKNOWN here, and imputes it before learning
    aside: Mapping[str, pl.Series]  # the columns that are not learned from, such as an id
    header: Table  # the source with no rows: its name, its columns' order, and how to read the set-aside cells

    def __len__(self) -> int:
        return self.cells.shape[1]

    def __iter__(self) -> Iterator[Typed]:
        return zip(self.columns, self.cells, strict=True)

    @property
    def targets(self) -> list[Target]:
        return [column for column in self.columns if isinstance(column, Target)]

    @property
    def facts(self) -> Array:
        return self.cells[: -len(self.targets)]

    @property
    def truth(self) -> Array:
        return self.cells[-len(self.targets) :]

    def take(self, cases: Array) -> "TypedCases":
        aside = {name: cells.gather(cases) for name, cells in self.aside.items()}
        return replace(self, cells=self.cells[:, cases], aside=aside)

    def fingerprints(self, aside: Iterable[str] = (), answers: bool = True) -> Array:
        """(cases,): equal where the facts, the answers if wanted, and the named set-aside cells have equal values."""
        rows = self.cells if answers else self.facts
        return fingerprints([*map(pl.Series, rows), *(self.aside[name] for name in aside)])

    def table(self) -> Table:
        series = {**self.aside, **{column.name: as_series(column, row) for column, row in self}}
        frame = pl.DataFrame({name: series[name] for name in self.header.names if name in series})
        return replace(self.header, frame=frame, notes=())

    def recoded(self, others: Sequence[Column]) -> Array:
        """(others, cases): the cells as another expert's columns code them. A value that those lack is unknown."""
        by_name = {column.name: (column, row) for column, row in self}
        return np.array([_recoded(*by_name[other.name], other) for other in others])


def with_blanks(column: Column, row: Array, cases: Array) -> Typed:
    """The column and its cells, with those of some cases blank."""
    if not len(cases):
        return column, row
    if column.labels and "" not in column.labels:
        column = replace(column, labels=(*column.labels, ""))
    row = row.copy()
    row[cases] = column.labels.index("") if column.labels else BLANK
    return column, row


def _recoded(column: Column, row: Array, other: Column) -> Array:
    if column.is_number:
        return np.where(row == BLANK, other.gap, row)
    codes = [UNKNOWN if (code := other.finder.find(label)) is None else code for label in column.labels]
    return np.array([*codes, UNKNOWN])[np.nan_to_num(row, nan=-1).astype(int)]


def as_series(column: Column, row: Array) -> pl.Series:
    """Cells as they are stored: floats, or the text of their labels."""
    if column.labels:
        return pl.Series(column.name, column.labels).gather(row.astype(np.uint32))
    series = pl.Series(column.name, row)
    return series.replace(BLANK, None) if row.max() == BLANK else series
