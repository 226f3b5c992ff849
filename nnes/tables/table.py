"""A table's cells as they came, and where they came from."""

import signal
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from nnes import cells
from nnes.errors import TableError, choices
from nnes.tables.marks import Marks

Positions = range | NDArray[np.int64]
Indices = NDArray[np.integer]
SAMPLE_CELLS = 5_000
PARALLEL_ROWS = 50_000

if sys.platform != "win32":  # importing polars makes a blocked read resume after Ctrl-C; this puts Python's way back
    signal.siginterrupt(signal.SIGINT, True)


class Table:
    """Cells from text files are text. Cells from frames, workbooks, JSON and Parquet keep their types."""

    def __init__(
        self,
        frame: pl.DataFrame,
        origin: str = "the frame",
        notes: Sequence[str] = (),
        headerless: bool = False,
        *,
        unit: str = "row",
        positions: Positions | None = None,
        decimal: str | None = None,
        plain_points: bool = True,
    ) -> None:
        self._frame = frame
        self.origin = origin
        self.notes = tuple(notes)
        self.headerless = headerless
        self.unit = unit  # what `positions` count: lines or rows
        self.positions = range(1, len(frame) + 1) if positions is None else positions
        self.decimal = decimal  # the mark, if the user gave one
        self.plain_points = plain_points  # whether the format itself writes fractions with a point

    @property
    def frame(self) -> pl.DataFrame:
        return self._frame

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    @property
    def rows(self) -> int:
        return len(self.positions)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.positions[row]}"

    def take(self, row_indices: ArrayLike) -> "Table":
        rows = np.asarray(row_indices)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        return self.holding(self.frame[rows], as_array(self.positions)[rows], self.notes)

    def holding(self, frame: pl.DataFrame, positions: Positions, notes: Sequence[str]) -> "Table":
        """Other rows from the same source."""
        return Table(
            frame,
            self.origin,
            notes,
            self.headerless,
            unit=self.unit,
            positions=positions,
            decimal=self.decimal,
            plain_points=self.plain_points,
        )

    def index(self, name: str) -> int:
        try:
            return self._indices[name]
        except KeyError:
            raise TableError(f"There is no column '{name}' in {self.origin}. {choices(name, self.names)}") from None

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def column(self, name: str) -> pl.Series:
        """A column's cells, without its name: polars would take one such as ^x$ for a pattern."""
        return self.frame.to_series(self.index(name)).alias("")

    def floats(self, name: str) -> NDArray[np.float64] | None:
        """A column of native numbers, uncopied if it holds doubles. None for any other column."""
        column = self.frame.get_column(name) if name in self._indices else self.column(name)
        if isinstance(dtype := column.dtype, pl.Float64 | pl.Int64):
            return column.to_numpy().astype(np.float64, copy=False)
        if not dtype.is_numeric():
            return None
        column = self.column(name)
        exact = column.cast(pl.Float64) if dtype.is_decimal() or dtype == pl.Int128 or column.has_nulls() else column
        return exact.to_numpy().astype(np.float64, copy=False)

    def factors(self, name: str) -> tuple[list[str], Indices] | None:
        """A column's different texts and each row's index among them, where its holder has a quick way to tell."""
        return None

    @cached_property
    def marks(self) -> Marks:
        """What the first rows show, over all the columns of text."""
        head = self.frame.head(max(SAMPLE_CELLS // len(self.names), 5))
        texts = [column.alias("") for column in head if column.dtype == pl.String]
        return Marks(pl.concat(texts or [pl.Series(dtype=pl.String)], rechunk=True))


def as_array(positions: Positions) -> NDArray[np.int64]:
    return np.arange(positions.start, positions.stop) if isinstance(positions, range) else positions


def joined(pieces: Sequence[Table]) -> Table:
    if len(pieces) == 1:
        return pieces[0]
    frame = pl.concat([piece.frame for piece in pieces], how="vertical_relaxed")
    positions = np.concatenate([as_array(piece.positions) for piece in pieces])
    return pieces[0].holding(frame, positions, [note for piece in pieces for note in piece.notes])


def numbered(index: int) -> str:
    return f"column_{index + 1}"


def check_names(names: Sequence[str], where: str) -> None:
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise TableError(f"{where} has two columns named '{repeated}'. Give each a name of its own.")


def texts_of(column: pl.Series) -> pl.Series:
    """Any column as text, spelt as a typed fact would be."""
    dtype = column.dtype
    if dtype == pl.String or dtype.is_integer() or dtype in (pl.Categorical, pl.Enum, pl.Date, pl.Null):
        return column.cast(pl.String)
    if dtype.is_nested() or dtype == pl.Object:
        return pl.Series(map(cells.spell, column.to_list()), dtype=pl.String)
    values = column.drop_nulls().unique().sort()
    spelt = pl.Series(map(cells.spell, values.to_numpy() if dtype.is_float() else values), dtype=pl.String)
    return spelt.gather(column.rank("dense") - 1)


def distinct(texts: pl.Series) -> tuple[pl.Series, Indices]:
    """The different texts, with '' for a null, and each row's index among them."""
    texts = texts.fill_null("") if texts.has_nulls() else texts
    different = _in_parallel(texts, pl.first().unique())
    return different, cast(texts, pl.Enum(different)).to_physical().to_numpy()


def cast(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    """With a null for what does not fit. A long column is worth the cost of a query."""
    if len(texts) < PARALLEL_ROWS:
        return texts.cast(dtype, strict=False)
    return _in_parallel(texts, pl.first().cast(dtype, strict=False))


def _in_parallel(column: pl.Series, work: pl.Expr) -> pl.Series:
    """A series' own methods use one core, and a streaming query uses them all."""
    return column.to_frame("cells").lazy().select(work).collect(engine="streaming").to_series()
