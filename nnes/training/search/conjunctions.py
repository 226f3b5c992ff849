"""The GA for conjunctions, such as `bmi > 30 and smoker = yes`. A step has no gradient, so BP cannot place one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.training.operators import tournament, uniform_crossover
from nnes.training.search.conditions import Vocabulary

LONGEST = 3  # conditions in a conjunction
FIRST_POPULATION, CHILDREN, SURVIVORS, GENERATIONS = 300, 96, 48, 7
CROSSOVER = 0.5
NUDGED, REPLACED = 0.25, 0.15  # the chances that a gene's threshold moves, and that it becomes any other condition

Fitness = Callable[[Array], Array]  # genomes (genomes, LONGEST) to (genomes,)


def evolved(vocabulary: Vocabulary, fitness_of: Fitness, rng: Generator) -> Array:
    """The last population (genomes, LONGEST), fittest first."""
    genomes = vocabulary.random((FIRST_POPULATION, LONGEST), rng)
    genomes, fitness = _survivors(genomes, fitness_of(genomes), vocabulary)
    for _ in range(GENERATIONS):
        mothers, fathers = genomes[tournament(-fitness, 2 * CHILDREN, 4, rng).reshape(2, -1)]
        crossed = np.where(rng.random((CHILDREN, 1)) < CROSSOVER, uniform_crossover(mothers, fathers, rng), mothers)
        born = _mutated(crossed, vocabulary, rng)
        genomes, fitness = _survivors(np.vstack([genomes, born]), np.append(fitness, fitness_of(born)), vocabulary)
    return genomes


def random_search(vocabulary: Vocabulary, fitness_of: Fitness, rng: Generator) -> Array:
    """The best of as many random genomes as the GA tries: the control that shows what evolution adds."""
    genomes = vocabulary.random((FIRST_POPULATION + GENERATIONS * CHILDREN, LONGEST), rng)
    return _survivors(genomes, fitness_of(genomes), vocabulary)[0]


def _mutated(genomes: Array, vocabulary: Vocabulary, rng: Generator) -> Array:
    families, chance = vocabulary.family[genomes], rng.random(genomes.shape)
    starts, sizes = vocabulary.starts[families], vocabulary.sizes[families]
    steps = (rng.laplace(size=genomes.shape) * (1 + sizes / 20)).round().astype(int)
    nudged, others = np.clip(genomes + steps, starts, starts + sizes - 1), vocabulary.random(genomes.shape, rng)
    return np.where(chance < NUDGED, nudged, np.where(chance < NUDGED + REPLACED, others, genomes))


def _survivors(genomes: Array, fitness: Array, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The fittest, with only one of those that differ in nothing but thresholds or labels (niching)."""
    order = np.argsort(-fitness, kind="stable")
    niches = np.sort(vocabulary.family[genomes[order]], axis=1) @ len(vocabulary.sizes) ** np.arange(LONGEST)
    kept = order[np.sort(np.unique(niches, return_index=True)[1])[:SURVIVORS]]
    return genomes[kept], fitness[kept]
