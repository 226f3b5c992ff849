"""A table cut into folds. Each fold is learned from afresh, so nothing about its test rows can leak into its expert."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.forecasting.detection import is_series
from nnes.learning.calibration import prepared_for_calibration
from nnes.learning.cases import TypedCases
from nnes.learning.expertise.guidance import with_declared_classes
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.roles import column_named
from nnes.learning.sources import gather
from nnes.learning.splits import BLOCKS, by_row_number
from nnes.learning.validation import Validation, choose_validation
from nnes.options import Kind, number, option
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
from nnes.training.dataset import Dataset, Splits

FOLDS, MOST_FOLDS = 5, 1000


def _fold_count(given: Any) -> int | str:
    return "loo" if str(given).strip().lower() == "loo" else int(number(2, MOST_FOLDS, whole=True).parse(given))


@dataclass(frozen=True)
class Folding:
    folds: int | str | None = option(
        None,
        Kind(f"a whole number from 2 up to {MOST_FOLDS:,}, or loo", _fold_count),
        f"How many; loo leaves one row out (default: {FOLDS}, or {BLOCKS} blocks of later rows)",
    )


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold's cases, with all that a worker process needs to learn from them."""

    cases: TypedCases  # the whole table's, with all of its classes and class weights
    recipe: Recipe
    train: Array  # indices of cases
    test: Array
    by_time: bool = False  # whether the test cases are later ones

    def training_set(self, settings: Mapping[str, Any]) -> tuple[TypedCases, Recipe]:
        """The training cases and their recipe, without any grouping, order or class weight that they cannot support."""
        cases, settings = self.cases.take(self.train), as_given(settings)
        if not self.by_time and settings.get("split") != "random":  # calibrate for the kind of test that follows
            settings["split"] = "stratified"
        for role in ("group", "order_by"):
            if settings.get(role) and cases.table().column(column_named(cases.header, settings[role])).n_unique() < 2:
                del settings[role]
        for name in ("class_weight", "recall"):
            if isinstance(by_class := settings.get(name), dict):
                settings[name] = {label: each for label, each in by_class.items() if _has_class(cases, label)}
        return cases, replace(self.recipe, settings=settings)


def _has_class(cases: TypedCases, label: str) -> bool:
    return any(target.finder.find(label) in truth for target, truth in zip(cases.targets, cases.truth, strict=True))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """A table and its folds."""

    prepared: Prepared
    settings: Settings
    splits: Splits
    how: str  # the folds, in words
    validation: Validation

    @property
    def folds(self) -> list[Fold]:
        cases = self.prepared.typed_cases()
        by_time = self.validation.timeline is not None
        return [Fold(cases, self.prepared.recipe, train, test, by_time) for train, test in self.splits]

    @property
    def variances(self) -> list[float | None]:
        """For each target, what R² is measured against where later cases are the test."""
        return [self.validation.variance(truth, self.splits.tested) for truth in self.prepared.dataset.truth]


def plan_folds(source: Any, folding: Folding, options: Mapping[str, Any]) -> CrossValidation:
    """`options` are the keywords of `nnes.learn`."""
    table, recipe = gather(source, **options)
    if is_series(table, recipe):
        raise UsageError(
            f"{table.origin} is a series, whose readings cannot be cut into folds. Use evaluate, with each "
            "`preset=` or `method=` in turn."
        )
    return folds_of(table, recipe, folding)


def folds_of(table: Table, recipe: Recipe, folding: Folding) -> CrossValidation:
    if not table.names:
        raise UsageError(f"{table.origin} has no table to hold cases out of. Learn it, and score it on solved cases.")
    prepared = prepare(table, recipe)
    settings = resolve(prepared.recipe.settings)
    dataset = prepared_for_calibration(prepared.dataset, settings.class_weight, settings.recall)
    prepared = with_declared_classes(replace(prepared, dataset=dataset))
    one_at_a_time = folding.folds == "loo" and settings.split == "auto"  # which is no test on later rows
    validation = choose_validation(prepared, replace(settings, split="stratified") if one_at_a_time else settings)
    splits = _splits(prepared.dataset, validation, settings, folding)
    return CrossValidation(
        prepared, settings, splits, _describe(len(splits), validation, settings, folding), validation
    )


def _splits(dataset: Dataset, validation: Validation, settings: Settings, folding: Folding) -> Splits:
    most = len(np.unique(validation.groups)) if validation.group and not validation.timeline else len(dataset)
    usual = BLOCKS if validation.timeline else FOLDS
    count = most if isinstance(folding.folds, str) else min(folding.folds or usual, most)
    if count > MOST_FOLDS:
        raise UsageError(f"Leaving one out would learn {count:,} times, over {MOST_FOLDS:,}. Try `folds=10`.")
    if validation.timeline:
        return validation.blocks(count)
    if settings.split == "row":
        return by_row_number(len(dataset), count)
    return validation.folds(dataset, count, np.random.default_rng(settings.seed))


def _describe(count: int, validation: Validation, settings: Settings, folding: Folding) -> str:
    if validation.timeline:
        others = f" of any other {validation.group}" if validation.group else ""
        return f"{count} blocks of later {validation.timeline.column}, each learned from all before it{others}"
    if validation.group:
        return f"{count} folds that keep each {validation.group} together"
    if folding.folds == "loo":
        return f"{count} folds that each leave one case out"
    return f"{count} folds by row number" if settings.split == "row" else f"{count} stratified folds"
