"""Target leakage: an attribute that predicts the target so well that it may have been recorded afterwards."""

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.training.dataset import Dataset

SAMPLE = 5000  # cases enough to see a leak


def leak_notes(dataset: Dataset, recipe: Recipe) -> list[str]:
    asked = {name for name, words in recipe.wording.items() if words.question}  # these are known beforehand
    return [
        f"{attribute.name} all but gives {target.name} away. Is it known beforehand? "
        f"If not, leave it out with `ignore={attribute.name!r}`"
        for attribute, facts in zip(dataset.attributes, dataset.facts, strict=True)
        for target, truth in zip(dataset.targets, dataset.truth, strict=True)
        if len(dataset.attributes) > 1 and attribute.name not in asked and _gives_away(attribute, facts, target, truth)
    ]


def _gives_away(attribute: Attribute, facts: Array, target: Target, truth: Array) -> bool:
    """Whether one attribute, alone, removes nearly all of the trivial guess's error.

    Each case is guessed from its nearest lower neighbour in a number, or from the other cases in its category.
    """
    if len(facts) < 20:
        return False
    stride = -(-len(facts) // SAMPLE)
    facts, truth = facts[::stride], truth[::stride]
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
