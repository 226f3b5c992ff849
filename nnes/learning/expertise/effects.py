"""A recipe's `raises` and `lowers`, as the monotone effects that training keeps to."""

from collections.abc import Iterator, Sequence
from typing import Any

from nnes.cells import Labels, are_numbers, are_truths
from nnes.errors import choices
from nnes.model.columns import Attribute
from nnes.model.rules.written import Place
from nnes.model.targets import Target
from nnes.recipes.recipe import Finding, FindingsError, Recipe
from nnes.training.dataset import Monotone

SIGNS = {"raises": 1, "lowers": -1}


def monotone_effects(recipe: Recipe, features: Sequence[Attribute], targets: Sequence[Target]) -> tuple[Monotone, ...]:
    """Those that apply. A fold's cases may lack a column or a class; `check_effects` refuses a table's that do."""
    return tuple(each for each in _resolved(recipe, features, targets) if isinstance(each, Monotone))


def effects_as_given(recipe: Recipe) -> dict[str, Any]:
    """As an expert's record keeps them, so that teaching asks for them again."""
    return {key: {name: list(each) for name, each in said.items()} for key in SIGNS if (said := getattr(recipe, key))}


def check_effects(recipe: Recipe, features: Sequence[Attribute], targets: Sequence[Target]) -> None:
    if errors := [each for each in _resolved(recipe, features, targets) if isinstance(each, Finding)]:
        raise FindingsError(*errors)


def _resolved(recipe: Recipe, features: Sequence[Attribute], targets: Sequence[Target]) -> Iterator[Monotone | Finding]:
    rows, outcomes = {each.name: index for index, each in enumerate(features)}, _outcomes(targets)
    names, signs = Labels(outcomes), dict[tuple[str, int, int | None], int]()
    for key, sign in SIGNS.items():
        for name, said in ((name, said) for name, own in getattr(recipe, key).items() for said in own):
            place: Place = ("columns", name, key)
            if fault := _fault(name, features[rows[name]] if name in rows else None):
                yield recipe.finding(place, fault)
            elif (index := names.find(said)) is None:
                legal = choices(said, (each for each in outcomes if " = " not in each or len(targets) > 1))
                yield recipe.finding(place, f"'{said}' is no class that has cases, and no value target. {legal}")
            elif signs.setdefault((name, *(outcome := outcomes[names.labels[index]])), sign) != sign:
                yield recipe.finding(place, f"{name} cannot both raise and lower {said}.")
            else:
                yield Monotone(rows[name], *outcome, sign)


def _outcomes(targets: Sequence[Target]) -> dict[str, tuple[int, int | None]]:
    """By the text that names it, each target's position and class. A class that several share needs its target."""
    labels = [label for target in targets for label in target.labels]
    outcomes: dict[str, tuple[int, int | None]] = {}
    for place, target in enumerate(targets):
        outcomes |= {target.name: (place, None)} if target.is_number else {}
        for code, label in enumerate(target.labels):
            outcomes |= dict.fromkeys(
                [label] * (labels.count(label) == 1) + [f"{target.name} = {label}"], (place, code)
            )
    return outcomes


def _fault(name: str, feature: Attribute | None) -> str | None:
    if feature is None:
        return f"The network has no number or category {name} to learn from, so it can raise or lower nothing."
    values = [label for label in feature.labels if label]
    if values and not (feature.ordered or are_truths(values) or are_numbers(values)):
        return f"'More {name}' means nothing until its values have an order. Give one, from least to most."
    return None
