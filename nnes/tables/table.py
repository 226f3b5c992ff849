"""A table's cells as they came, and where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from nnes.errors import TableError, choices


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.DataFrame
    origin: str = "the frame"
    notes: tuple[str, ...] = ()
    headerless: bool = False
    decimal: str | None = None
    unit: str = "row"
    positions: Sequence[int] | NDArray[np.int64] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    @property
    def rows(self) -> int:
        return self.frame.height

    def column(self, name: str) -> pl.Series:
        if name not in self.names:
            raise TableError(f"There is no column '{name}' in {self.origin}. {choices(name, self.names)}")
        return self.frame.get_column(name)

    def place(self, row: int) -> str:
        return f"{self.unit} {row + 1 if self.positions is None else self.positions[row]}"

    def take(self, row_indices: ArrayLike) -> "Table":
        rows = np.asarray(row_indices, dtype=np.int64)
        positions = rows + 1 if self.positions is None else np.asarray(self.positions)[rows]
        return replace(self, frame=self.frame[rows], positions=positions)
