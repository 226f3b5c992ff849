"""Target leakage: attributes that predict the target so well that they may have been recorded afterwards."""

from collections.abc import Iterator, Sequence

import numpy as np

from nnes.arrays import Array, spaced
from nnes.errors import listing
from nnes.learning.timeline import Timeline
from nnes.model.columns import Attribute
from nnes.model.kinds.compound import Feature, column_of
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.training.dataset import Dataset

FEWEST_CASES, SAMPLE = 20, 5000  # cases enough to see a leak
MOST_PAIRED = 200  # columns
EXACT = 0.001  # the share of a target's variance that a formula may leave, for rounding
SMOOTH = 0.1  # a target whose steps from row to row have a smaller share of its variance follows a trend
IN_STEP = 0.9  # the correlation of a leak's steps with the target's


def leak_notes(dataset: Dataset, recipe: Recipe, timeline: Timeline | None = None) -> Iterator[str]:
    if len(dataset) < FEWEST_CASES or len(dataset.attributes) < 2:
        return
    known = {name for name, words in recipe.wording.items() if words.question}  # what is asked is known beforehand
    sample = spaced(len(dataset), SAMPLE)
    dataset, orders = dataset.take(sample), [np.arange(len(sample))]
    if timeline:
        known.add(timeline.column)
        orders.append(timeline.times[sample].argsort(kind="stable"))
    for target, truth in zip(dataset.targets, dataset.truth, strict=True):
        alone = [
            column_of(attribute).name
            for attribute, facts in zip(dataset.attributes, dataset.facts, strict=True)
            if _gives_away(attribute, facts, target, truth)
            and not (target.is_number and _only_trends(facts, truth, orders))
        ]
        for name in [name for name in dict.fromkeys(alone) if name not in known]:
            yield (
                f"{name} all but gives {target.name} away. Is it known beforehand? "
                f"If not, leave it out with `ignore={name!r}`"
            )
        parts = _parts_of(truth, dataset, orders) if target.is_number and not alone else []
        if unknown := [name for name in parts if name not in known]:
            yield (
                f"{target.name} can be worked out from {listing(parts)}, so together they give it away. Are they known "
                f"beforehand? If not, leave each out, as with `ignore={unknown[0]!r}`"
            )


def _gives_away(attribute: Attribute, facts: Array, target: Target, truth: Array) -> bool:
    """Whether one attribute, alone, removes nearly all of the trivial guess's error.

    Each case is guessed from its nearest lower neighbour in a number, or from the other cases in its category.
    """
    if attribute.is_number:
        # A fixed shuffle breaks ties, since the rows may be sorted by the target.
        order = np.lexsort((np.random.default_rng(0).random(len(facts)), facts))
        guess, truth, share = truth[order[:-1]], truth[order[1:]], 0.04
    else:
        guess, share = _guess_from_others(facts.astype(int), target, truth), 0.1
    if target.is_number:
        return bool(np.mean((guess - truth) ** 2) < 0.01 * truth.var())
    return bool(np.mean(guess != truth) < share * (1 - np.bincount(truth.astype(int)).max() / len(truth)))


def _guess_from_others(codes: Array, target: Target, truth: Array) -> Array:
    others = np.bincount(codes)[codes] - 1
    if target.is_number:
        return np.where(others > 0, (np.bincount(codes, truth)[codes] - truth) / np.maximum(others, 1), truth.mean())
    counts = np.zeros((codes.max() + 1, target.width))
    np.add.at(counts, (codes, truth.astype(int)), 1)
    return np.where(others > 0, counts.argmax(axis=1)[codes], -1)


def _only_trends(numbers: Array, truth: Array, orders: Sequence[Array]) -> bool:
    """Whether the target changes smoothly in some order of the cases, and the numbers do not share its steps.

    Any two columns that grow over the years predict each other, but only a leak follows each rise and fall.
    """
    for order in orders:
        filled = order[np.isfinite(numbers[order])]
        steps = np.diff([numbers[filled], truth[filled]])
        if steps.size and np.mean(steps[1] ** 2) < SMOOTH * truth.var():
            ours, theirs = _standardised(steps)
            if abs(np.mean(ours * theirs)) < IN_STEP:
                return True
    return False


def _parts_of(truth: Array, dataset: Dataset, orders: Sequence[Array]) -> list[str]:
    """The names of two or three numbers of which the target is a weighted sum, a product or a ratio, if any."""
    numbers = [
        index
        for index, each in enumerate(dataset.attributes)
        if each.is_number and not each.blank and not isinstance(each, Feature)
    ]
    facts, names = dataset.facts[numbers], np.array([dataset.attributes[index].name for index in numbers])
    forms = [(names, facts, truth)]
    if (sized := truth > 0).sum() >= max(FEWEST_CASES, len(truth) / 2):  # a product is a sum of logarithms
        positive = (facts[:, sized] > 0).all(axis=1)
        forms.append((names[positive], np.log(facts[positive][:, sized]), np.log(truth[sized])))
    for own_names, columns, total in forms:
        terms, fitted = _exact_terms(_standardised(columns), _standardised(total[None])[0])
        if terms and not (len(total) == len(truth) and _only_trends(fitted, total, orders)):
            return [str(own_names[index]) for index in sorted(terms)]
    return []


def _exact_terms(columns: Array, total: Array) -> tuple[list[int], Array]:
    """The best pair of standardised columns, and a third if need be, where they fit `total`; and the fitted values."""
    if len(columns) < 2 or not total.any():
        return [], total
    terms = _best_pair(columns, total)
    for _ in range(2):
        both = np.vstack([columns, total])
        left = both - np.linalg.lstsq(columns[terms].T, both.T)[0].T @ columns[terms]  # what the terms do not explain
        if left[-1].var() < EXACT:
            return terms, total - left[-1]
        terms = [*terms, int(np.argmax(abs(left[:-1] @ left[-1]) / left[:-1].std(axis=1).clip(1e-6)))]
    return [], total


def _best_pair(columns: Array, total: Array) -> list[int]:
    """The two columns with the highest R² together, which follows from the correlations alone."""
    likely = np.argsort(-abs(columns @ total))[:MOST_PAIRED]
    own, mutual = columns[likely] @ total / len(total), columns[likely] @ columns[likely].T / len(total)
    explained = (own[:, None] ** 2 + own**2 - 2 * np.outer(own, own) * mutual) / (1 - mutual**2).clip(1e-9)
    np.fill_diagonal(explained, -1)
    return [int(likely[index]) for index in np.unravel_index(explained.argmax(), explained.shape)]


def _standardised(rows: Array) -> Array:
    rows = rows / abs(rows).max(axis=1, keepdims=True).clip(1e-300)  # so that no square overflows
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / rows.std(axis=1, keepdims=True).clip(1e-9))
