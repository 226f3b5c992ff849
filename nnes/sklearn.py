"""nnes as scikit-learn estimators. They take the keywords of `nnes.learn`, and keep what they learn in `expert_`."""

from collections.abc import Sequence
from dataclasses import make_dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.cells import spell
from nnes.errors import FactError, UsageError, import_extra, listing
from nnes.learning.preparation import FEWEST_CASES
from nnes.model.outputs import Verdicts
from nnes.operations.learning import learn
from nnes.options import declared
from nnes.recipes.files import find_recipe
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings
from nnes.tables.categories import Categories
from nnes.tables.columns import type_column
from nnes.tables.frames import from_memory
from nnes.training.published.settings import Published
from nnes.training.search.settings import Search
from nnes.training.workers import Workers

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import multiclass, validation  # noqa: E402

__all__ = ["GABPClassifier", "GABPRegressor"]

# scikit-learn finds an estimator's parameters in the signature of __init__, which a dataclass writes for us.
_DEFAULTS = {name: field.default for name, field in declared(Settings).items() if name != "task"} | dict.fromkeys(
    ["ignore", "types", "recipe", *declared(Workers), *declared(Search), *declared(Published)]
)
_Keywords: Any = make_dataclass(
    "_Keywords", [(name, Any, default) for name, default in _DEFAULTS.items()], kw_only=True, repr=False, eq=False
)


class _Estimator(_Keywords, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn(self, cases: pl.DataFrame, y: Any, truth: Sequence[Array], task: str) -> None:
        """`truth` has a column for each target, and `y` lends them their names."""
        keywords = self.get_params()
        recipe = None if keywords.pop("recipe") is None else _recipe(self.recipe)
        named = recipe.target if recipe and len(recipe.target) == len(truth) else None
        targets = dict(zip(named or _target_names(y, len(truth), cases.columns), truth, strict=True))
        if not hasattr(self, "feature_names_in_"):  # nameless numbers were put there on purpose, and are never ids
            numbers = [name for name, kind in cases.schema.items() if kind.is_numeric()]
            keywords["types"] = dict.fromkeys(numbers, "number") | dict(self.types or {})
        source: Any = cases.to_dict() | targets
        if recipe:  # X and y stand for its table, and a parameter left at its default yields to its settings
            source = replace(recipe, table=source, reading={}, ignore=tuple(set(recipe.ignore) & set(source)))
            keywords = {key: value for key, value in keywords.items() if value != _DEFAULTS[key]}
        self.expert_ = learn(source, target=list(targets), task=task, **keywords)

    def _cases(self, X: Any, y: Any = "no_validation", reset: bool = False) -> pl.DataFrame:
        """The attributes under the names that they had in `fit`. A frame keeps its columns' own types."""
        if not hasattr(X, "columns"):
            fewest = FEWEST_CASES if reset else 1
            X = validation.check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest)
        validation.validate_data(self, X, y, reset=reset, skip_check_array=True)
        if reset:
            validation.check_consistent_length(X, np.asarray(y))
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(self.n_features_in_)])
        return pl.DataFrame(dict(zip(names, from_memory(X).frame, strict=True)))

    def _verdicts(self, X: Any) -> list[Verdicts]:
        validation.check_is_fitted(self, "expert_")
        # In float32 an answer's last digit depends on the case's place in the batch, which scikit-learn forbids.
        network = self.expert_.network
        precise = replace(self.expert_, network=replace(network, weights=network.weights.astype(float)))
        answers = precise.predict(self._cases(X))
        for verdicts in answers.verdicts:
            if not verdicts.answered.all():  # scikit-learn has no way to leave a case out
                row = int(verdicts.answered.argmin())
                raise FactError(f"Row {row} of X: {answers.notes[row]}")
        return answers.verdicts


class GABPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """An expert on one class target. `X` may have text and gaps."""

    def fit(self, X: Any, y: Any) -> Self:
        cases = self._cases(X, y, reset=True)
        labels = validation.check_array(validation.column_or_1d(y, warn=True), ensure_2d=False, dtype=None)
        multiclass.check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        spelt = _spelt_apart(self.classes_)
        self._learn(cases, y, [np.array(spelt, object)[codes]], "class")
        if ruled := self.expert_.written.without_cases.get(self.expert_.targets[0].name):
            self.classes_, spelt = _with_classes(self.classes_, spelt, ruled)
        self._positions = np.array([self.expert_.targets[0].finder.find(label) for label in spelt])
        return self

    def predict(self, X: Any) -> Array:
        """Each case's likeliest class; or, with `class_weight`, the one that is dearest to miss."""
        codes = self._verdicts(X)[0].codes
        return self.classes_[np.argsort(self._positions)[codes]]

    def predict_proba(self, X: Any) -> Array:
        """(cases, classes); the columns follow `classes_`."""
        return self._verdicts(X)[0].beliefs[self._positions].T.astype(float)


class GABPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """An expert on one value, or on a column of `y` for each of several. `X` may have text and gaps."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        cases = self._cases(X, y, reset=True)
        values = validation.check_array(y, ensure_2d=False, dtype=float, input_name="y")
        self._learn(cases, y, list(np.atleast_2d(values.T)), "value")
        self._answer_shape = values.shape[1:]
        return self

    def predict(self, X: Any) -> Array:
        return np.column_stack([each.values for each in self._verdicts(X)]).reshape(-1, *self._answer_shape)


def _recipe(path: Any) -> Recipe:
    if (recipe := find_recipe(path)) is None:
        raise UsageError(f"`recipe=` takes the path of a recipe, or a shipped one's name, and not {path!r}.")
    return recipe


def _with_classes(classes: Array, spelt: list[str], ruled: Sequence[str]) -> tuple[Array, list[str]]:
    """The classes and their spellings, in sorted order, with those that only rules give."""
    try:
        added = np.array(ruled).astype(classes.dtype if classes.dtype.kind in "iufO" else str)
    except ValueError:
        raise UsageError(f"The classes in y are numbers, but the recipe declares {listing(ruled)}.") from None
    joined, spellings = np.concatenate([classes, added]), [*spelt, *ruled]
    order = joined.argsort()
    return joined[order], [spellings[place] for place in order]


def _target_names(y: Any, count: int, taken: Sequence[str]) -> list[str]:
    """The names in `y` where it has its own, else made-up ones."""
    own = list(getattr(y, "columns", [getattr(y, "name", None)]))
    if len({name for name in own if name and isinstance(name, str)}.difference(taken)) == count:
        return own
    stem = "target"
    while any(name.startswith(stem) for name in taken):
        stem = f"_{stem}"
    return [stem] if count == 1 else [f"{stem}_{index}" for index in range(count)]


def _spelt_apart(classes: Array) -> list[str]:
    """The classes as text; numbered where nnes would take one for a gap, or two for spellings of one."""
    spelt = [spell(each) for each in classes]
    read = type_column(from_memory({"class": spelt}), "class", "category")
    if isinstance(read, Categories) and len(read.labels) == len(spelt):
        return spelt
    return [f"{index}: {label}" for index, label in enumerate(spelt)]
