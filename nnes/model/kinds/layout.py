"""Between the user's columns, which facts are given and shown by, and the features, which are the rows of facts."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.model.columns import Attribute, named
from nnes.model.kinds.compound import UNKNOWN_CELL, Compound, Feature, column_of


class Told(NamedTuple):
    """Some of a case's facts, by row; and the cells that were given for its compound columns, by name."""

    facts: dict[int, float]
    cells: dict[str, str]


def merged(tellings: Sequence[Told]) -> Told:
    """What was told later overrides what was told before."""
    return Told(
        {row: fact for told in tellings for row, fact in told.facts.items()},
        {name: cell for told in tellings for name, cell in told.cells.items()},
    )


class Layout:
    """A column's features are adjacent. A formula is a feature of no column."""

    def __init__(self, features: Sequence[Attribute]) -> None:
        self.features = features
        self._groups = tuple({column.name: column for column in map(column_of, features)}.values())
        self._given = [place for place, each in enumerate(self._groups) if each.origin != "formula"]
        self.columns = tuple(self._groups[place] for place in self._given)
        self.compounds = tuple(column for column in self.columns if isinstance(column, Compound))

    def find(self, name: str) -> Attribute | None:
        """A column or a feature, however its name is typed. The name of a spread column finds the joined one."""
        index = self._names.find(name)
        return None if index is None else self._by_name[self._names.labels[index]]

    def rows(self, attribute: Attribute) -> range:
        """The rows of a column, or the one row of a feature."""
        own = attribute.features if isinstance(attribute, Compound) else (attribute,)
        return range(first := self._rows[own[0].name], first + len(own))

    def having(self, quality: str) -> Array:
        """(features,): which are "readable", "changeable" or "askable". A plain column is all three."""
        return self._qualities[quality]

    def totals(self, values: Array) -> Array:
        """(columns, ...): the sum of `values` (features, ...) over each column's features."""
        return self._by_column(np.add, values)

    def unknown(self, facts: Array) -> Array:
        """(columns, cases): whether nothing is known of each."""
        return self._by_column(np.logical_and, np.isnan(facts))

    def cells(self, facts: Mapping[str, Any]) -> dict[str, str]:
        """The cells of the compound columns among some values by name."""
        if not self.compounds:
            return {}
        given: dict[str, list[str]] = {}
        for name, value in facts.items():
            if isinstance(column := self.find(name), Compound):
                is_whole = Labels(column.spread).find(name) is None
                cell = column.cell(value)
                given.setdefault(column.name, []).append(cell if is_whole or cell != UNKNOWN_CELL else "")
        return {
            column.name: cells[0] if len(cells) == 1 else column.joined(cells)
            for column in self.compounds
            if (cells := given.get(column.name))
        }

    def told(self, facts: Mapping[str, Any], noticed: bool = False) -> Told:
        """Parse values whose names can all be found. A feature that is given by itself overrides its column.

        With `noticed`, they are replies in an interview.
        """
        cells, rows = self.cells(facts), dict[int, float]()
        for column in self.compounds:
            if column.name in cells:
                cells[column.name] = cell = column.noticed(cells[column.name]) if noticed else cells[column.name]
                rows.update(zip(self.rows(column), column.facts(cell).tolist(), strict=True))
        for name, value in facts.items():
            if (attribute := self.find(name)) and not isinstance(attribute, Compound):
                rows[self._rows[attribute.name]] = attribute.parse(value)
        return Told(rows, cells)

    def known(self, facts: Array, cells: Mapping[str, str]) -> dict[str, Any]:
        """One case's known facts (features,) by name, in a form that `told` reads back."""
        if not self.compounds:
            return named(self.features, facts)
        known: dict[str, Any] = {}
        for column in self.columns:
            own = facts[self.rows(column)]
            known |= (
                _known(column, own, cells.get(column.name)) if isinstance(column, Compound) else named([column], own)
            )
        return known

    def notes(self, cells: Mapping[str, str]) -> list[str]:
        return [note for each in self.compounds if each.name in cells for note in each.notes(cells[each.name])]

    def subjects(self, facts: Array, told: Container[str] = ()) -> list[Attribute]:
        """For each feature, what to ask so as to learn it: its whole column, until some of that is known or `told`."""
        unknown = self.unknown(facts)[:, 0]
        whole = {each.name for each, gap in zip(self.columns, unknown, strict=True) if gap and each.name not in told}
        return [column if (column := column_of(each)).name in whole else each for each in self.features]

    def given_up(self, told: Told, names: Container[str]) -> tuple[int, ...]:
        """The rows that will stay unknown, after replies to `names`. A list's other items can still be asked for."""
        askable = self.having("askable")
        unknown = (row for row, fact in told.facts.items() if np.isnan(fact))
        return tuple(row for row in unknown if not askable[row] or self.features[row].name in names)

    def _by_column(self, join: np.ufunc, values: Array) -> Array:
        joined = join.reduceat(values, self._starts) if self.compounds else values
        return joined if len(self._given) == len(joined) else joined[self._given]

    @cached_property
    def _qualities(self) -> dict[str, Array]:
        return {
            quality: np.array([not isinstance(each, Feature) or getattr(each, quality) for each in self.features])
            for quality in ("readable", "changeable", "askable")
        }

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {each.name: index for index, each in enumerate(self.features)}

    @cached_property
    def _starts(self) -> list[int]:
        return [self.rows(column).start for column in self._groups]

    @cached_property
    def _by_name(self) -> dict[str, Attribute]:
        spread: dict[str, Attribute] = {name: column for column in self.compounds for name in column.spread}
        return spread | {each.name: each for each in (*self.features, *self.compounds) if each.origin != "formula"}

    @cached_property
    def _names(self) -> Labels:
        return Labels(self._by_name)


def _known(column: Compound, facts: Array, given: str | None) -> dict[str, Any]:
    """The column's cell, and then any features that the cell does not account for."""
    if np.isnan(facts).all():
        return {}
    if (cell := column.restated(given, facts)) is None:
        return named(column.features, facts)
    return {column.name: cell} | named(column.features, np.where(facts == column.facts(cell), np.nan, facts))
