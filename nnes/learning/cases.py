"""Solved cases in typed columns: what a table is read into, and what teaching and cross-validation learn from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from nnes.arrays import Array, fingerprints
from nnes.cells import Labels
from nnes.model.columns import BLANK, UNKNOWN, Attribute, Column
from nnes.model.facts import read_facts
from nnes.model.kinds.compound import UNKNOWN_CELL, Compound, columns_of
from nnes.model.targets import Target
from nnes.tables.table import Table, cast

Typed = tuple[Column, Array]  # a column and its cells (cases,), coded as facts are


@dataclass(frozen=True, eq=False, kw_only=True)
class Verbatim(Attribute):
    """A compound column before it is fitted: a category whose labels are its distinct cells, as they were written."""

    source: Compound = field(repr=False)

    @cached_property
    def finder(self) -> Labels:
        return _SameCell(self.labels)

    def extended(self, cells: pl.Series) -> Typed:
        """The column with any of these cells that it lacks, and their codes."""
        texts = self.source.cells(cells).fill_null("")
        different, labels = texts.unique(maintain_order=True), list(self.labels)
        by_meaning, codes = {self.source.normal(label): code for code, label in enumerate(labels)}, []
        for text in different.to_list():
            codes.append(by_meaning.setdefault(self.source.normal(text), len(labels)))
            if codes[-1] == len(labels):
                labels.append(text)
        rows = cast(texts, pl.Enum(different)).to_physical().to_numpy()
        return replace(self, labels=tuple(labels)), np.array(codes, float)[rows]


class _SameCell(Labels):
    """A category would take "?" for a blank, and 1.10 for 1.1."""

    def find(self, text: str) -> int | None:
        return self._exact.get(text)


def verbatim(column: Compound, cells: pl.Series) -> Typed:
    """Cells that mean the same, such as a list in two orders, are kept in their first spelling."""
    return Verbatim(column.name, source=column).extended(cells)


def typed_columns(table: Table, columns: Sequence[Column]) -> tuple[tuple[Column, ...], Array]:
    """The columns and cells of TypedCases, from a table of stored cases and its expert's attributes and targets."""
    plain = [column for column in columns if not isinstance(column, Compound)]
    facts = dict(zip((column.name for column in plain), read_facts(table, plain), strict=True))
    typed = [
        verbatim(each, table.column(each.name)) if isinstance(each, Compound) else (each, facts[each.name])
        for each in columns
    ]
    return tuple(column for column, _ in typed), np.array([row for _, row in typed])


def with_unknown_cells(cases: "TypedCases") -> "TypedCases":
    """An unknown cell of a compound column becomes "?". Imputing it would put another case's words in its place."""
    columns, cells = list(cases.columns), cases.cells.copy()
    for index, (column, row) in enumerate(cases):
        if isinstance(column, Verbatim) and np.isnan(row).any():
            columns[index], code = column.extended(pl.Series([UNKNOWN_CELL]))
            cells[index, np.isnan(row)] = code
    return replace(cases, columns=tuple(columns), cells=cells)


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
        """(features, cases): the facts for another expert's columns or features. What either lacks is unknown."""
        by_name = {column.name: (column, row) for column, row in self}
        return np.vstack(
            [
                _recoded(*by_name[other.name], other) if other.name in by_name else np.full(len(self), UNKNOWN)
                for other in columns_of(others)
            ]
        )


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
    if isinstance(other, Compound):
        used, codes = np.unique(np.nan_to_num(row, nan=-1).astype(int), return_inverse=True)
        return other.encode([column.labels[code] if code >= 0 else UNKNOWN_CELL for code in used.tolist()])[:, codes]
    if column.is_number:
        return np.where(row == BLANK, other.gap, row)
    found = [UNKNOWN if (code := other.finder.find(label)) is None else code for label in column.labels]
    return np.array([*found, UNKNOWN])[np.nan_to_num(row, nan=-1).astype(int)]


def as_series(column: Column, row: Array) -> pl.Series:
    """Cells as they are stored: floats, or the text of their labels."""
    if column.labels:
        return pl.Series(column.name, column.labels).gather(row.astype(np.uint32))
    series = pl.Series(column.name, row)
    return series.replace(BLANK, None) if row.max() == BLANK else series
