"""The genetic operators. Each is one step over a whole population (individuals, genes)."""

import numpy as np
from numpy.random import Generator

from nnes.network import Array


def tournament(costs: Array, count: int, size: int, rng: Generator) -> Array:
    """Indices of `count` parents, each the cheapest of `size` individuals drawn at random."""
    rivals = rng.integers(len(costs), size=(count, size))
    return rivals[np.arange(count), costs[rivals].argmin(axis=1)]


def uniform_crossover(mothers: Array, fathers: Array, rng: Generator) -> Array:
    """A child for each pair, with each gene from either parent."""
    return np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)


def gaussian_mutation(genomes: Array, rate: float, spread: float, rng: Generator) -> Array:
    """Each gene, with probability `rate`, moves by a normal step."""
    mutated = genomes.copy()
    chosen = rng.random(genomes.shape) < rate
    mutated[chosen] += rng.normal(0, spread, np.count_nonzero(chosen))
    return mutated
