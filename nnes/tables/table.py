"""A table's cells as they came, and where they came from."""

import signal
import sys
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from nnes import cells
from nnes.errors import TableError, choices, listing
from nnes.tables.marks import Marks

Positions = range | NDArray[np.int64]
Indices = NDArray[np.integer]
SAMPLE_CELLS = 5_000
PARALLEL_ROWS = 50_000

if sys.platform != "win32":  # importing polars makes a blocked read resume after Ctrl-C; make it raise again
    signal.siginterrupt(signal.SIGINT, True)


@dataclass(eq=False)
class Table:
    """Cells from text files are text. Cells from frames, workbooks, JSON and Parquet keep their types."""

    frame: pl.DataFrame
    origin: str = "the frame"
    notes: tuple[str, ...] = ()
    headerless: bool = False
    _: KW_ONLY
    unit: str = "row"  # what `positions` count: lines or rows
    positions: Positions = range(0)  # each row's number in the source; by default 1, 2, 3, ...
    decimal: str | None = None  # the decimal mark, if the user gave one
    plain_points: bool = True  # whether the format implies a decimal point, as comma-separated text does
    is_sheet: bool = False  # whether its rows may include totals that are still to be found
    targets: tuple[str, ...] = ()  # where the file declares them
    ignored: tuple[str, ...] = ()  # the columns that the file declares to be no attributes
    known_marks: Marks | None = None  # where some of the text that showed them has since been parsed

    def __post_init__(self) -> None:
        if not len(self.positions):
            self.positions = range(1, len(self.frame) + 1)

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
        return replace(self, frame=self.frame[rows], positions=as_array(self.positions)[rows])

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
        column = self.frame.to_series(self.index(name))
        if not (dtype := column.dtype).is_numeric():
            return None
        if isinstance(dtype, pl.Decimal | pl.Int128) or (column.has_nulls() and dtype.is_integer()):
            column = self.column(name).cast(pl.Float64)
        return column.to_numpy().astype(np.float64, copy=False)

    @cached_property
    def marks(self) -> Marks:
        """The decimal marks used in the first rows of all the text columns."""
        if self.known_marks:
            return self.known_marks
        head = self.frame.head(max(SAMPLE_CELLS // len(self.names), 5))
        texts = [column.alias("") for column in head if column.dtype == pl.String]
        return Marks(pl.concat(texts or [pl.Series(dtype=pl.String)], rechunk=True))


def as_array(positions: Positions) -> NDArray[np.int64]:
    return np.arange(positions.start, positions.stop) if isinstance(positions, range) else positions


def joined(pieces: Sequence[Table]) -> Table:
    if len(pieces) == 1:
        return pieces[0]
    frames = (piece.frame.cast({pl.Enum: pl.String}) for piece in pieces)  # each has only its own categories
    frame = pl.concat(frames, how="diagonal_relaxed")
    frame = pl.DataFrame(
        [as_declared(each) if pieces[0].frame.schema.get(each.name) == pl.Enum else each for each in frame]
    )
    positions = np.concatenate([as_array(piece.positions) for piece in pieces])
    notes = tuple(note for piece in pieces for note in piece.notes)
    return replace(pieces[0], frame=frame, targets=pieces[-1].targets, positions=positions, notes=notes)


def numbered(index: int) -> str:
    return f"column_{index + 1}"


def distinct_names(names: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """The names with a number after each repeat, and a note on any."""
    taken, given = set(names), dict[str, str]()
    for name in names:
        own, count = name, 1
        while own in given or (own != name and own in taken):
            count += 1
            own = f"{name}_{count}"
        given[own] = name
    renamed = [own for own, name in given.items() if own != name]
    return list(given), (f"Numbered each column whose name was taken: {listing(renamed)}.",) if renamed else ()


def as_declared(texts: pl.Series, values: Sequence[str] = ()) -> pl.Series:
    """Text as the categories that a file declares, which stay apart even where they differ only in case."""
    labels = cells.Labels(dict.fromkeys(values))
    found = {text: labels.find(text) for text in texts.drop_nulls().unique().sort()}
    spelt = {text: text if index is None else labels.labels[index] for text, index in found.items()}
    categories = pl.Enum(list(dict.fromkeys([*values, *spelt.values()])))
    return texts.alias("").replace(spelt).cast(categories).alias(texts.name)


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
    """Cast, with a null for each cell that does not fit."""
    if len(texts) < PARALLEL_ROWS:
        return texts.cast(dtype, strict=False)
    return _in_parallel(texts, pl.first().cast(dtype, strict=False))


def _in_parallel(column: pl.Series, work: pl.Expr) -> pl.Series:
    """A series' own methods use one core, and a streaming query uses them all."""
    return column.to_frame("cells").lazy().select(work).collect(engine="streaming").to_series()
