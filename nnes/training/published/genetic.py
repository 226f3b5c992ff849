"""The generational genetic algorithm, on any cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.training import operators
from nnes.training.published.coding import Binary, Real
from nnes.training.published.settings import Genetics
from nnes.training.published.stopping import Stall
from nnes.training.stage import Stage

FITNESS = {"scaled": operators.scaled_fitness, "plain": operators.plain_fitness}
CROSSINGS = {
    "one-point": operators.one_point_crossover,
    "uniform": operators.uniform_crossover,
    "blend": operators.blend_crossover,
}


@dataclass(frozen=True, eq=False)
class Evolution:
    best: Array  # (numbers,): the individual with the lowest cost in any generation
    cost: float
    ranked: Array  # (individuals, numbers): the last generation, lowest cost first
    curves: dict[str, Array]  # by generation: the best and mean cost, and how many are above and below mean fitness

    @property
    def generations(self) -> int:
        return len(self.curves["ga_best"])


def evolve(
    cost_of: Callable[[Array], Array],
    first: Array,
    coding: Binary | Real,
    settings: Genetics,
    rng: Generator,
    goal: float,
    stage: Stage,
) -> Evolution:
    """`first` is the initial population (individuals, numbers). `cost_of` gives a population's finite costs."""
    genomes, stalled, history = coding.encode(first), Stall(settings.ga_stall), []
    best, least = first[0], math.inf
    while True:
        individuals = coding.decode(genomes)
        costs = cost_of(individuals)
        history.append(_statistics(costs))
        if costs.min() < least:
            best, least = individuals[costs.argmin()], costs.min()
        stage.report(len(history) / settings.generations)
        if len(history) >= settings.generations or least <= goal or stalled(costs.min()) or stage.is_late():
            break
        genomes = next_generation(genomes, costs, coding, settings, rng)
    curves = dict(zip(("ga_best", "ga_mean", "ga_above", "ga_below"), np.array(history, float).T, strict=True))
    return Evolution(best, float(least), individuals[costs.argsort(kind="stable")], curves)


def next_generation(genomes: Array, costs: Array, coding: Binary | Real, settings: Genetics, rng: Generator) -> Array:
    """Each pair of parents has two children, who replace all but the elite."""
    pairs = (len(genomes) + 1) // 2
    parents = genomes[_select(costs, 2 * pairs, settings, rng)].reshape(2, pairs, -1)
    crossed = CROSSINGS[settings.crossing](parents, parents[::-1], rng)
    children = np.where(rng.random((pairs, 1)) < settings.crossover, crossed, parents)
    children = coding.mutate(children.reshape(2 * pairs, -1)[: len(genomes)], settings.mutation, rng)
    children[: settings.elite] = genomes[costs.argsort(kind="stable")[: settings.elite]]
    return children


def _select(costs: Array, count: int, settings: Genetics, rng: Generator) -> Array:
    if settings.selection == "tournament":
        return operators.tournament(costs, count, settings.tournament_size, rng)
    return operators.roulette(FITNESS[settings.fitness](costs), count, rng)


def _statistics(costs: Array) -> tuple[float, float, np.intp, np.intp]:
    mean = costs.sum() / len(costs)
    return costs.min(), mean, np.count_nonzero(costs < mean), np.count_nonzero(costs > mean)
