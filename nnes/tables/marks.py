"""Evidence of the decimal mark from unambiguous numbers, for reading ambiguous ones such as 1,234."""

from functools import cached_property

import polars as pl

from nnes import cells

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
        return frozenset(next(iter(by_mark)) for by_mark in map(cells.readings, shapes) if len(by_mark) == 1)

    @cached_property
    def has_thousands_points(self) -> bool:
        """Whether a number has points between its thousands, as 1.234,5 has."""
        return self._texts.str.contains(r"^\D{0,5}\d{1,3}(?:\.\d{3})+,\d+\D{0,5}$").any()
