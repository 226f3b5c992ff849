"""The genetic operators. Each is one step over a whole population (individuals, genes)."""

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array


def tournament(costs: Array, count: int, size: int, rng: Generator) -> Array:
    """Indices of `count` parents, each with the lowest cost among `size` individuals drawn at random."""
    entrants = rng.integers(len(costs), size=(count, size))
    return entrants[np.arange(count), costs[entrants].argmin(axis=1)]


def uniform_crossover(mothers: Array, fathers: Array, rng: Generator) -> Array:
    """A child for each pair, with each gene from either parent."""
    return np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)


def gaussian_mutation(genomes: Array, rate: float, spread: float, rng: Generator) -> Array:
    """Each gene, with probability `rate`, moves by a normal step."""
    mutated = genomes.copy()
    chosen = rng.random(genomes.shape) < rate
    mutated[chosen] += rng.normal(0, spread, np.count_nonzero(chosen))
    return mutated


def roulette(fitness: Array, count: int, rng: Generator) -> Array:
    """Indices of `count` parents, each drawn in proportion to its fitness, or evenly where all have zero."""
    wheel = np.cumsum(fitness if fitness.any() else np.ones(len(fitness)), dtype=float)
    return np.searchsorted(wheel[:-1], rng.random(count) * wheel[-1], side="right")


def scaled_fitness(costs: Array) -> Array:
    """Each cost's distance below the worst, scaled linearly so that no fitness is over twice the mean."""
    fitness = costs.max() - costs
    best, mean = fitness.max(), fitness.mean()
    if best <= 2 * mean:
        return fitness
    slope = mean / (best - mean)
    return slope * fitness + (best - 2 * mean) * slope


def plain_fitness(costs: Array) -> Array:
    """In proportion to 1 / cost for positive costs, and to -cost for negative ones. Mixed signs get scaled fitness."""
    if costs.min() > 0:
        return costs.min() / costs
    return -costs if costs.max() <= 0 else scaled_fitness(costs)


def one_point_crossover(mothers: Array, fathers: Array, rng: Generator) -> Array:
    """A child for each pair (..., pairs, genes): the mother's genes up to a random cut, and the father's after it."""
    pairs, genes = mothers.shape[-2:]
    cuts = rng.integers(1, max(genes, 2), (pairs, 1))
    return np.where(np.arange(genes) < cuts, mothers, fathers)


def blend_crossover(mothers: Array, fathers: Array, rng: Generator) -> Array:
    """BLX-0.5, on (..., pairs, genes): each gene lies between its parents', or up to half their distance outside."""
    return mothers + (fathers - mothers) * rng.uniform(-0.5, 1.5, mothers.shape[-2:])


def bit_flips(genomes: Array, rate: float, rng: Generator) -> Array:
    """Each bit flips with probability `rate`."""
    return genomes ^ (rng.random(genomes.shape) < rate)
