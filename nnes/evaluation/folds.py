"""A table cut into folds. Each fold is learned from afresh, so nothing about its test rows can leak into its expert."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.learning.calibration import with_class_weights
from nnes.learning.cases import TypedCases
from nnes.learning.preparation import Prepared, prepare
from nnes.learning.roles import column_named
from nnes.learning.sources import gather
from nnes.learning.splits import choose_splits, from_folds
from nnes.options import Kind, number, one_of, option
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.training.dataset import Splits

MOST_FOLDS = 1000


def _fold_count(given: Any) -> int | str:
    return "loo" if str(given).strip().lower() == "loo" else int(number(2, MOST_FOLDS, whole=True).parse(given))


@dataclass(frozen=True)
class Folding:
    folds: int | str = option(
        5, Kind(f"a whole number from 2 up to {MOST_FOLDS:,}, or loo", _fold_count), "How many; loo leaves one row out"
    )
    split: str = option(
        "stratified", one_of("stratified", "row"), "Folds with even shares of each class, or by row number"
    )


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold's cases, with all that a worker process needs to learn from them."""

    cases: TypedCases  # the whole table's, with all of its classes and class weights
    recipe: Recipe
    train: Array  # indices of cases
    test: Array

    def training_set(self, settings: Mapping[str, Any]) -> tuple[TypedCases, Recipe]:
        """The training cases and their recipe, without any grouping, order or class weight that they cannot support."""
        cases, settings = self.cases.take(self.train), as_given(settings)
        for role in ("group", "order_by"):
            if settings.get(role) and cases.table().column(column_named(cases.header, settings[role])).n_unique() < 2:
                del settings[role]
        if isinstance(weights := settings.get("class_weight"), dict):
            settings["class_weight"] = {label: each for label, each in weights.items() if _has_class(cases, label)}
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

    @property
    def folds(self) -> list[Fold]:
        cases = self.prepared.typed_cases()
        return [Fold(cases, self.prepared.recipe, train, test) for train, test in self.splits]


def plan_folds(source: Any, folding: Folding, options: Mapping[str, Any]) -> CrossValidation:
    """`options` are the keywords of `nnes.learn`."""
    prepared = prepare(*gather(source, **options))
    settings = resolve(prepared.recipe.settings)
    prepared = replace(prepared, dataset=with_class_weights(prepared.dataset, settings.class_weight))
    splits = _splits(prepared, settings, folding)
    return CrossValidation(prepared, settings, splits, _describe(len(splits), settings, folding, prepared.subject))


def _splits(prepared: Prepared, settings: Settings, folding: Folding) -> Splits:
    rows = len(prepared.dataset)
    count = rows if isinstance(folding.folds, str) else min(folding.folds, rows)
    if settings.group and folding.folds == "loo":
        count = min(count, prepared.table.column(column_named(prepared.table, settings.group)).n_unique())
    elif prepared.dataset.subjects is not None and folding.split == "stratified" and not settings.order_by:
        count = min(count, len(np.unique(prepared.dataset.subjects)))
    if count > MOST_FOLDS:
        raise UsageError(f"Leaving one out would learn {count:,} times, over {MOST_FOLDS:,}. Try `folds=10`.")
    if folding.split == "stratified":
        return choose_splits(prepared, settings, count, np.random.default_rng(settings.seed))
    if settings.group or settings.order_by:
        raise UsageError("Folds by row number cannot also follow `group=` or `order_by=`. Leave out `split='row'`.")
    return from_folds(np.arange(rows) % count)


def _describe(count: int, settings: Settings, folding: Folding, subject: str | None) -> str:
    if settings.order_by:
        return f"{count} blocks of later {settings.order_by}, each learned from all before it"
    if group := settings.group or (folding.split == "stratified" and subject):
        return f"{count} folds that keep each {group} together"
    if folding.folds == "loo":
        return f"{count} folds that each leave one case out"
    return f"{count} folds by row number" if folding.split == "row" else f"{count} stratified folds"
