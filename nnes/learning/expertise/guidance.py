"""Before training: check the recipe against the cases, and give the network its formulas and monotone effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import listing
from nnes.learning.cases import Typed, TypedCases
from nnes.learning.datasets import build_dataset
from nnes.learning.expertise.effects import check_effects, monotone_effects
from nnes.learning.expertise.vocabulary import Vocabulary
from nnes.learning.preparation import Prepared
from nnes.model.columns import Attribute, Column
from nnes.model.rounding import centre_and_scale
from nnes.model.rules.rulebook import Rulebook
from nnes.model.with_rules import formula_columns
from nnes.recipes.recipe import Finding
from nnes.tables.table import Table
from nnes.training.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Guided:
    prepared: Prepared  # to train on. A formula is one more number, also in the tests on later cases
    vocabulary: Vocabulary
    findings: list[Finding]


def guided(prepared: Prepared, source: Table | TypedCases) -> Guided:
    """Any error in the recipe is raised here, before the wait for training."""
    recipe, dataset = prepared.recipe, prepared.dataset
    earlier = source.columns if isinstance(source, TypedCases) else ()
    vocabulary = Vocabulary(recipe, dataset.attributes, dataset.targets, prepared.table, prepared.ignored, earlier)
    findings = vocabulary.checked()
    dataset = _with_values(dataset, vocabulary.features)
    formulas = dict(_formulas(vocabulary, dataset, findings)) if recipe.formulas else {}
    if formulas:
        dataset = _with_formulas(dataset, formulas)
    if isinstance(source, Table):
        check_effects(recipe, dataset.attributes, dataset.targets)
    dataset = replace(dataset, monotone=monotone_effects(recipe, dataset.attributes, dataset.targets))
    computed = list(zip(dataset.attributes[len(vocabulary.features) :], formulas.values(), strict=True))
    return Guided(replace(prepared, dataset=dataset, given=[*prepared.given, *computed]), vocabulary, findings)


def with_declared_classes(prepared: Prepared) -> Prepared:
    """For cross-validation: the recipe is checked once, and the targets gain the classes that only rules give."""
    dataset = prepared.dataset
    guidance = guided(prepared, prepared.table)
    targets = [
        replace(was, labels=now.labels, class_weights=was.class_weights and _padded(was.class_weights, now.width))
        for was, now in zip(dataset.targets, guidance.vocabulary.targets, strict=True)
    ]
    return replace(prepared, dataset=replace(dataset, targets=tuple(targets)))


def _padded(weights: tuple[float, ...], length: int) -> tuple[float, ...]:
    return (*weights, *[min(weights)] * (length - len(weights)))


def recoded(was: Column, row: Array, now: Column) -> Array:
    """A category's cells as they are coded once it has more labels, or fewer."""
    labels = Labels(now.labels, now.also)
    codes = [np.nan if (code := labels.find(label)) is None else code for label in was.labels]
    return np.array([*codes, np.nan])[np.nan_to_num(row, nan=-1).astype(int)]


def _with_values(dataset: Dataset, features: Sequence[Attribute]) -> Dataset:
    """A declared value has no cases, but the network must accept it."""
    pairs = list(zip(dataset.attributes, dataset.facts, features, strict=True))
    if all(was is now for was, _, now in pairs):
        return dataset
    facts = np.array([row if was is now else recoded(was, row, now) for was, row, now in pairs])
    return replace(dataset, attributes=tuple(features), facts=facts)


def _formulas(vocabulary: Vocabulary, dataset: Dataset, findings: list[Finding]) -> Iterator[tuple[str, Array]]:
    """The values of each formula that the network can read. Any other is added to the findings."""
    recipe = vocabulary.recipe
    book = Rulebook(recipe.written, vocabulary.attributes, vocabulary.targets)
    facts = np.vstack([dataset.facts, *(row for _, row in vocabulary.declared)])
    values, promised = formula_columns(book, facts), {*recipe.raises, *recipe.lowers}
    for name, term in book.formulas.items():
        if at_odds := sorted((book.upstream([name]) - {name}) & promised):
            reason = f"it could undo the raises or lowers of {listing(at_odds)}"
        elif unknown := [book.attributes[at].name for at in book.parts(term) if np.isnan(facts[at]).any()]:
            reason = f"not every case has {listing(unknown)}"
        elif name not in values or not np.ptp(values[name]):
            reason = "it does not vary among the cases"
        else:
            yield name, values[name]
            continue
        message = f"Only rules can read {name}, and not the network, since {reason}."
        findings.append(recipe.finding(("formulas", name), message, is_error=False))


def _with_formulas(dataset: Dataset, formulas: dict[str, Array]) -> Dataset:
    typed: list[Typed] = [(Attribute(name, origin="formula"), row) for name, row in formulas.items()]
    own = build_dataset([*typed, *zip(dataset.targets, dataset.truth, strict=True)], dataset.subjects)
    added = [replace(each, typical=centre_and_scale(formulas[each.name])[0]) for each in own.attributes]
    return replace(dataset, attributes=(*dataset.attributes, *added), facts=np.vstack([dataset.facts, own.facts]))
