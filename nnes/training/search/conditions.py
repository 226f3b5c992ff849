"""The conditions that evolved conjunctions are made of. Their thresholds are round, and are no individual's figure."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition, blank_of
from nnes.model.conjunctions import Conjunction
from nnes.model.rounding import SHARED_BY, count_distinct, sorted_and_distinct
from nnes.training.dataset import Dataset
from nnes.training.monotone import directions

MOST_THRESHOLDS, MOST_LABELS = 40, 30


class Vocabulary:
    """The conditions, numbered from 1 family by family. A genome is a few such numbers, with 0 for no condition."""

    def __init__(self, families: Sequence[Sequence[Condition]]) -> None:
        self.conditions = [each for family in families for each in family]
        self.sizes = np.array([1, *map(len, families)])  # (families + 1,)
        self.starts = self.sizes.cumsum() - self.sizes
        self.family = np.arange(len(self.sizes)).repeat(self.sizes)  # (conditions + 1,)
        numbers = {(each.index, each.test, each.fact): number for number, each in enumerate(self.conditions, 1)}
        self.opposite = np.array(
            [0, *(numbers.get(_opposite(each), own) for own, each in enumerate(self.conditions, 1))]
        )

    def holds(self, facts: Array) -> Array:
        """(conditions + 1, cases)."""
        return np.array([np.ones(facts.shape[1], bool), *(each.holds(facts) for each in self.conditions)])

    def random(self, shape: tuple[int, ...], rng: Generator) -> Array:
        """Numbers of conditions. A third are 0, and each family has an equal chance of the rest."""
        families = rng.integers(1, len(self.sizes), shape) * (rng.random(shape) < 2 / 3)
        return self.starts[families] + (rng.random(shape) * self.sizes[families]).astype(int)

    def variants(self, genome: Array) -> Array:
        """The genome with each choice of its conditions negated, where the vocabulary has their opposites."""
        return np.array(list(product(*zip(genome, self.opposite[genome], strict=True))))

    def conjunction(self, genome: Array) -> Conjunction:
        """Without any condition that another implies, as `x > 2` does `x > 1`."""
        own = [self.conditions[gene - 1] for gene in sorted(set(genome.tolist()) - {0})]
        return tuple(each for each in own if not any(_implies(other, each) for other in own if other is not each))


def _opposite(condition: Condition) -> tuple[int, str, float]:
    if len(condition.attribute.labels) == 2:
        return condition.index, "=", 1 - condition.fact
    return condition.index, {"<=": ">", ">": "<=", "=": "!=", "!=": "="}.get(condition.test, ""), condition.fact


def _implies(one: Condition, other: Condition) -> bool:
    if one.index != other.index or one.test not in ("=", other.test):
        return False
    return bool(other.holds(np.full((one.index + 1, 1), one.fact))[0]) and one.test != "!="


def condition_families(dataset: Dataset) -> list[list[Condition]]:
    """Each family is one test on one attribute, with its thresholds or labels in order. The targets play no part."""
    monotone = {effect.attribute for effect in dataset.monotone}
    families = (
        [each for each in family if index not in monotone or len(directions(each)) == 1]
        for index in range(len(dataset.attributes))
        for family in _families(dataset, index)
    )
    return [family for family in families if family]


def _families(dataset: Dataset, index: int) -> Iterator[list[Condition]]:
    attribute, row = dataset.attributes[index], dataset.facts[index]
    if attribute.is_number:
        filled = row != BLANK
        tests = dict.fromkeys(("<=", ">"), thresholds(row[filled], dataset.individuals[filled]))
    else:
        commonest = np.argsort(-np.bincount(row.astype(int)), kind="stable")[:MOST_LABELS].tolist()
        codes = [code for code in sorted(commonest) if count_distinct(dataset.individuals[row == code]) >= SHARED_BY]
        ranks = [code for code in codes if code != blank_of(attribute)][1:-1] * attribute.ordered
        tests = {"=": codes, "!=": codes * (len(attribute.labels) > 2), "<=": ranks, ">=": ranks}
    for test, facts in tests.items():
        yield [Condition(index, attribute, test, float(fact)) for fact in facts]


def thresholds(numbers: Array, individuals: Array) -> list[float]:
    """The roundest number between each quantile and the next. Quantiles are at least SHARED_BY individuals apart."""
    _, distinct = sorted_and_distinct(numbers, individuals)
    count = min(MOST_THRESHOLDS, count_distinct(individuals) // SHARED_BY)
    edges = np.unique(distinct[np.linspace(0, len(distinct) - 1, count + 1).astype(int)])
    return [roundest(low, high) for low, high in pairwise(edges.tolist())]


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`. A last digit of 5 comes first."""
    if low <= 0 < high:
        return 0.0
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(coarsest, coarsest - 15, -1):
        for step in (5 * 10.0**power, 10.0**power):
            if low <= (number := round(math.ceil(low / step - 1e-9) * step, -power)) < high:
                return number
    return low
