"""Evidence of the decimal mark from unambiguous numbers, for reading ambiguous ones such as 1,234."""

from functools import cached_property

import numpy as np
import polars as pl

from nnes import cells
from nnes.tables.notation import split

MOST_JUDGED = 20_000


class Marks:
    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts.gather_every(len(texts) // MOST_JUDGED + 1)

    @cached_property
    def decimals(self) -> frozenset[str]:
        """The marks of those numbers that can be read in one way only, as 0.5 and 1.234,5 can."""
        numbers = self._texts.filter(self._texts.str.contains(r"^\D{0,5}[\d\s'’]*[.,]\d"))
        # Only a leading zero matters among the digits, so replacing the others leaves few texts to parse.
        shapes = numbers.str.replace_all(r"[2-9]|\B0", "1").unique()
        readings = (cells.readings(written.number) for written in map(split, shapes) if written)
        return frozenset(next(iter(by_mark)) for by_mark in readings if len(by_mark) == 1)

    @cached_property
    def has_thousands_points(self) -> bool:
        """Whether a number has points between its thousands, as 1.234,5 has."""
        return self._texts.str.contains(r"^\D{0,5}\d{1,3}(?:\.\d{3})+,\d+\D{0,5}$").any()

    def continue_hundreds(self, mark: str) -> bool:
        """Whether the mark only appears where whole numbers pass 999, as in 850, 900, 1.020 and 1.860."""
        digits = self._texts.str.extract(r"(\d[\d.,]*\d|\d)").drop_nulls()
        grouped = digits.str.contains(rf"^[1-9]\d{{0,2}}\{mark}\d{{3}}$")
        bare = digits.filter(~grouped)
        if not grouped.any() or not bare.str.contains(r"^[0-9]{1,3}$").all():
            return False
        whole = np.unique(bare.cast(pl.Int32).to_numpy())
        least = digits.filter(grouped).str.head(-4).cast(pl.Int32, strict=False).to_numpy().min()
        hundreds = whole[(whole >= 100) & (whole < 999)]  # 999 may stand in for a missing reading
        return bool(len(hundreds) and hundreds.max() >= 30 * least)
