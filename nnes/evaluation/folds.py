"""A table cut into folds. Each fold is learned from afresh, so nothing about its test rows can leak into its expert."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError
from nnes.learning.calibration import with_stakes
from nnes.learning.preparation import Prepared, column_named, prepare
from nnes.learning.sources import gather
from nnes.learning.splits import choose_splits, from_folds
from nnes.model.columns import Target
from nnes.options import Kind, number, one_of, option
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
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
        "stratified", one_of("stratified", "row"), "Deal the folds out evenly by class, or by row number"
    )


@dataclass(frozen=True, eq=False)
class Fold:
    """All that a worker needs."""

    cases: Table
    recipe: Recipe
    targets: tuple[Target, ...]  # the whole table's, of whose classes a fold may lack some
    train: Array  # bool (cases,)
    test: Array

    def dataset(self, settings: Mapping[str, Any]) -> tuple[Table, Recipe]:
        """The training rows, and the recipe less whatever it says that they cannot support."""
        rows, settings = self.cases.take(np.flatnonzero(self.train)), as_given(settings)
        for role in ("group", "order_by"):
            if settings.get(role) and rows.column(column_named(rows, settings[role])).n_unique() < 2:
                del settings[role]
        if isinstance(weights := settings.get("class_weight"), dict):
            settings["class_weight"] = {label: each for label, each in weights.items() if self._has(rows, label)}
        return rows, replace(self.recipe, settings=settings)

    def _has(self, rows: Table, label: str) -> bool:
        codes = ((target, target.finder.find(label)) for target in self.targets)
        return any(code is not None and target.labels[code] in rows.column(target.name) for target, code in codes)


@dataclass(frozen=True, eq=False)
class Folded:
    prepared: Prepared
    settings: Settings
    targets: tuple[Target, ...]
    splits: Splits
    how: str  # the folds, in words

    @property
    def folds(self) -> list[Fold]:
        cases = Table(self.prepared.cases().frame, self.prepared.table.origin, decimal=self.prepared.table.decimal)
        masks = zip(self.splits.train, self.splits.test, strict=True)
        return [Fold(cases, self.prepared.recipe, self.targets, train, test) for train, test in masks]


def fold_table(source: Any, folding: Folding, options: Mapping[str, Any]) -> Folded:
    """`options` are the keywords of `nnes.learn`."""
    table, recipe = gather(source, **options)
    settings = resolve(recipe.settings)
    prepared = prepare(table, recipe, settings)
    targets = with_stakes(prepared.dataset, settings.class_weight).targets
    splits = _splits(prepared, settings, folding)
    return Folded(prepared, settings, targets, splits, _describe(len(splits), settings, folding, prepared.subject))


def _splits(prepared: Prepared, settings: Settings, folding: Folding) -> Splits:
    rows = len(prepared.dataset)
    count = rows if isinstance(folding.folds, str) else min(folding.folds, rows)
    if settings.group and folding.folds == "loo":
        count = min(count, prepared.table.column(column_named(prepared.table, settings.group)).n_unique())
    elif prepared.subjects is not None and folding.split == "stratified" and not settings.order_by:
        count = min(count, len(np.unique(prepared.subjects)))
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
