"""Which cases are copies of one another. A copy left among the training cases gives a held-out answer away."""

from collections.abc import Iterator

import numpy as np

from nnes.arrays import Array, fingerprints
from nnes.training.dataset import Dataset
from nnes.training.individuals import has_rare_combinations
from nnes.training.truth_tables import PATTERNS_PER_CLASS

FEW_COMBINATIONS = 50
MOST_COMPARED = 20_000  # cases
HALVINGS = 3
FEWEST_PAIRS, PAIRED_SHARE = 10, 0.02  # rarer likenesses may be chance, and would hardly move a figure
AGREES, DIFFERS = 0.9, 0.6  # shares of the pairs in which a column is equal
MOST_IDLE = 1 / 3  # of the attributes


def copies(dataset: Dataset) -> Array:
    """(cases,): equal for cases with the same facts, apart from any idle columns, such as a batch number.

    Where the attributes allow only a few combinations, or each class has only a pattern or two, equal facts are to be
    expected, in new cases too. Such cases are not copies, and each gets a number of its own.
    """
    idle = _idle_columns(dataset)
    if idle.any() and _are_copies(dataset, dataset.facts[~idle]):
        return _hashes(dataset, dataset.facts[~idle])
    return _hashes(dataset, dataset.facts) if _are_copies(dataset, dataset.facts) else np.arange(len(dataset))


def _hashes(dataset: Dataset, facts: Array) -> Array:
    """Among few combinations, equal facts with different values are repeated measurements, and not copies."""
    hashes = fingerprints(facts)
    if dataset.targets[0].is_number and len(np.unique(hashes)) < FEW_COMBINATIONS:
        return fingerprints(np.vstack([facts, dataset.truth]))
    return hashes


def _are_copies(dataset: Dataset, facts: Array) -> bool:
    distinct = len(np.unique(fingerprints(facts)))
    if distinct >= FEW_COMBINATIONS:
        return True
    return distinct >= PATTERNS_PER_CLASS * len(dataset.targets[0].labels) and has_rare_combinations(facts)


def _idle_columns(dataset: Dataset) -> Array:
    """(attributes,): the few columns in which rows differ that are equal in all else, and in the targets too.

    Such rows match on any half of the columns that has no idle one, so several random halves are tried.
    """
    rng, count = np.random.default_rng(0), len(dataset.attributes)
    sample = rng.choice(len(dataset), min(len(dataset), MOST_COMPARED), replace=False)
    sample = sample[np.unique(fingerprints(dataset.facts[:, sample]), return_index=True)[1]]
    facts, truth = dataset.facts[:, sample], dataset.truth[:, sample]
    for half in _halves(count, rng) if count * MOST_IDLE >= 1 else ():
        first, second = _matching_pairs(fingerprints(facts[half]))
        if len(first) < max(FEWEST_PAIRS, PAIRED_SHARE * len(sample)):
            continue
        agreement = (facts[:, first] == facts[:, second]).mean(axis=1)
        idle, same_answer = agreement < DIFFERS, (truth[:, first] == truth[:, second]).mean(axis=1).min() >= AGREES
        alike = idle.mean() <= MOST_IDLE and agreement[~idle].min() >= AGREES
        if same_answer and alike and _repeats_beyond_chance(facts[~idle], rng):
            return np.asarray(idle)
    return np.zeros(count, bool)


def _halves(count: int, rng: np.random.Generator) -> Iterator[Array]:
    for _ in range(HALVINGS):
        yield from np.array_split(rng.permutation(count), 2)


def _matching_pairs(hashes: Array) -> tuple[Array, Array]:
    order = hashes.argsort(kind="stable")
    same = hashes[order[1:]] == hashes[order[:-1]]
    return order[:-1][same], order[1:][same]


def _repeats_beyond_chance(facts: Array, rng: np.random.Generator) -> bool:
    """Whether rows repeat at least four times as often as they do once each column is shuffled."""
    seen, by_chance = (len(_matching_pairs(fingerprints(each))[0]) for each in (facts, rng.permuted(facts, axis=1)))
    return seen >= 4 * by_chance
