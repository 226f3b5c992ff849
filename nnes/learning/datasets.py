"""From typed columns to a Dataset. Labels, ranges and blanks are fitted to the cases, and all else is kept."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import TypeVar

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError, listing
from nnes.learning.cases import Typed
from nnes.learning.screening import MOST_VALUES, are_enough_blanks
from nnes.model.columns import BLANK, LARGEST, UNKNOWN, Attribute, Column
from nnes.model.imputation import with_gaps_imputed
from nnes.model.kinds.compound import Feature
from nnes.model.rounding import centre_and_scale, rounded_range
from nnes.model.targets import Target
from nnes.tables.categories import Categories
from nnes.training.dataset import Dataset

AnyColumn = TypeVar("AnyColumn", bound=Column)


def build_dataset(typed: Sequence[Typed], subjects: Array | None) -> Dataset:
    """`typed` has the attributes, then the targets. Blanks that are too few to learn from are imputed."""
    answers = [(column, row) for column, row in typed if isinstance(column, Target)]
    typed = [_without_rare_blanks(column, row, answers) for column, row in typed]
    attributes = [_fitted(column, row) for column, row in typed if isinstance(column, Attribute)]
    targets = [_untrained(column) for column, _ in answers]
    facts, truth = np.split(np.array([row for _, row in typed], float), [len(attributes)])
    facts = with_gaps_imputed(attributes, facts, targets, truth)
    dataset = Dataset(tuple(attributes), tuple(targets), facts, truth, subjects)
    return replace(
        dataset,
        attributes=tuple(_with_range(column, row, dataset) for column, row in zip(attributes, facts, strict=True)),
        targets=tuple(_with_range(column, row, dataset) for column, row in zip(targets, truth, strict=True)),
    )


def with_labels(column: Column, found: Categories, order: Sequence[str] | None) -> Typed:
    """The column with just the labels that were found, in `order` if there is one. Any blank is the last label."""
    labels = (*(_in_order(found, order) if order else found.labels), *[""] * bool((found.codes < 0).any()))
    position = {label: index for index, label in enumerate(labels)}
    codes = np.array([position[label] for label in found.labels] + [len(labels) - 1], float)
    also = tuple(each for each in column.also if each[1] in position)
    return replace(column, labels=labels, also=also), codes[found.codes]


def _in_order(column: Categories, order: Sequence[str]) -> list[str]:
    finder = Labels(order)
    ranks = {label: rank for label in column.labels if (rank := finder.find(label)) is not None}
    if unplaced := [label for label in column.labels if label not in ranks]:
        raise TableError(f"The order given for {column.name} leaves out {listing(unplaced)}. Add it to the recipe.")
    return sorted(ranks, key=ranks.__getitem__)


def _without_rare_blanks(column: Column, row: Array, targets: Sequence[Typed]) -> Typed:
    """Blanks that are too few to be a value become unknown."""
    if isinstance(column, Feature):  # its kind has settled its labels, blanks and range
        return column, row
    blank = BLANK if column.is_number else len(column.labels) - 1 if column.labels[-1] == "" else UNKNOWN
    gaps = row == blank
    if not gaps.any() or are_enough_blanks(gaps, bool(column.notation.stand_ins), targets):
        return column, row
    return replace(column, labels=column.labels[:-1]), np.where(gaps, UNKNOWN, row)


def _fitted(attribute: Attribute, row: Array) -> Attribute:
    if isinstance(attribute, Feature):
        return attribute
    if attribute.is_number:
        blank = bool((row == BLANK).any())
        return replace(attribute, blank=blank, typical=centre_and_scale(row[row != BLANK])[0] if blank else 0.0)
    blank = "" in attribute.labels
    if (count := len(attribute.labels) - blank) > MOST_VALUES:
        raise TableError(f"{attribute.name} has {count:,} values; a category may have {MOST_VALUES:,}.")
    return replace(attribute, blank=blank)


def _untrained(target: Target) -> Target:
    """Without the scaling, calibration and class weights that an earlier training gave it."""
    return Target(**{each.name: getattr(target, each.name) for each in fields(Column)})


def _with_range(column: AnyColumn, row: Array, dataset: Dataset) -> AnyColumn:
    """A number's range is rounded outwards, since the exact one would disclose two individuals' figures."""
    if not column.is_number or isinstance(column, Feature):
        return column
    filled = row != BLANK
    if 0 < np.ptp(row[filled]) < 1 / LARGEST:
        raise TableError(f"{column.name} varies by under {1 / LARGEST:g}. Give it in a smaller unit.")
    low, high = rounded_range(row[filled], dataset.individuals[filled])
    return replace(column, low=max(low, -LARGEST), high=min(high, LARGEST))
