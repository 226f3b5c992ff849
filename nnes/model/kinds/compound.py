"""What every kind of column that gives several features has in common.

A number or a category is one feature: one row of the facts. A compound column, such as a list or a date, is several.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from nnes.arrays import Array
from nnes.cells import excerpt, spell, tidy
from nnes.errors import FactError
from nnes.model.columns import Attribute, Column

if TYPE_CHECKING:
    import polars as pl

UNKNOWN_CELL = "?"


@dataclass(frozen=True, kw_only=True)
class Feature(Attribute):
    """A number or a category that is worked out from a compound column."""

    readable: bool = False  # a person can judge it, so extracted rules may name it
    changeable: bool = False  # it can differ while the column's other features stay, as a counterfactual needs
    askable: bool = False  # the interview may ask for it alone
    part: str = ""  # its name within the column
    source: "Compound" = field(default=None, compare=False, repr=False)  # type: ignore[assignment]

    def alone(self) -> Attribute:
        """As a plain attribute, without its column."""
        return Attribute(**{each.name: getattr(self, each.name) for each in fields(Attribute)})


@dataclass(frozen=True, eq=False, kw_only=True)
class Compound(Attribute):
    """The fields of a subclass are its stored form. It raises ValueError in `__post_init__` if they do not fit."""

    KIND: ClassVar[str]  # as the user sees it
    TAG: ClassVar[str]  # in the stored form

    insisted: bool = False  # its type was given, so learning keeps it even if it seems to tell nothing
    spread: tuple[str, ...] = ()  # the columns that it was joined from, if the table had no one column for it

    def parts(self) -> Iterable[Feature]:
        """Its features, under their short names."""
        raise NotImplementedError

    def encode(self, cells: Sequence[str]) -> Array:
        """Facts (features, cells). They are unknown for "?", and for a cell that has a fault."""
        raise NotImplementedError

    @property
    def hint(self) -> str:
        """What to type, in a few words."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        """What an expert makes of it, in a few words."""
        return self.hint

    @property
    def disclosure(self) -> str:
        """What an export holds of it, if that is more than its labels."""
        return ""

    def distances(self, cell: str, others: Sequence[str]) -> Array | None:
        """(others,): how unlike a cell each is, from 0 to 1, if the features do not tell all."""
        return None

    def fault(self, cell: str) -> str | None:
        """Why a cell that gives no facts is unusable, if it is. The text continues a sentence about the cell."""
        return None

    def notes(self, cell: str) -> list[str]:
        """Remarks on an answer that was given this cell."""
        return []

    def question(self, feature: Feature | None = None) -> str:
        """The question for the column, or for one askable feature, where the recipe has none."""
        return f"{(feature or self).name}?"

    def details(self, cell: str, pushes: Array, slopes: Array) -> dict[str, float]:
        """Share the features' pushes (features,) among the things in the cell that counted.

        `slopes` (features,) is the change in the answer for each unit of a feature that is a number.
        """
        return {each.part: push for each, push in zip(self.features, pushes.tolist(), strict=True) if push}

    def shared(self, written: Container[str] = ()) -> Self:
        """The column without its private parts, for an export. It must give the same facts.

        The features whose names are `written` in the owner's rules keep them.
        """
        return self

    def normal(self, cell: str) -> str:
        """Equal for cells that mean the same."""
        return tidy(cell)

    def cell(self, given: Any) -> str:
        """A typed or Python value as a cell. None and NaN are unknown."""
        return given if isinstance(given, str) else spell(given) or UNKNOWN_CELL

    def cells(self, column: "pl.Series") -> "pl.Series":
        """A table's column as text."""
        from nnes.tables.table import texts_of  # late, because `ask` does without polars

        return texts_of(column)

    def joined(self, cells: Sequence[str]) -> str:
        """One cell, from those of the columns that it is spread over."""
        raise NotImplementedError

    def noticed(self, cell: str) -> str:
        """The cell as a reply in an interview, which may leave something out."""
        return cell

    def restated(self, cell: str | None, facts: Array) -> str | None:
        """The cell that comes nearest to some facts (features,), which were first given as `cell`, if at all."""
        return cell

    @property
    def kind(self) -> str:
        return self.KIND

    @property
    def is_number(self) -> bool:
        return False

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(
            replace(each, name=f"{self.name}: {each.name}", part=each.name, source=self) for each in self.parts()
        )

    def facts(self, cell: str) -> Array:
        """One cell's facts (features,), or a FactError."""
        facts = self.encode([cell])[:, 0]
        if np.isnan(facts).all() and (fault := self.fault(cell)):
            raise FactError(f"{self.name} needs {self.hint}. '{excerpt(cell)}' {fault}.")
        return facts


def column_of(feature: Attribute) -> Attribute:
    """The user's column that a feature comes from."""
    return feature.source if isinstance(feature, Feature) else feature


def columns_of(features: Iterable[Column]) -> list[Any]:
    """The columns that some features come from, each once. A column or a target stands for itself."""
    columns = (each.source if isinstance(each, Feature) else each for each in features)
    return list({column.name: column for column in columns}.values())
