"""A genome is a structure, genes that say how BP should train it, and the weights that BP has reached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.operators import gaussian_mutation, tournament, uniform_crossover
from nnes.training.search.plan import Plan

# Each gene is the logarithm of one of these, within these bounds.
GENES = {
    "prior": (0.02, 100.0),  # an L2 penalty, divided by the number of cases
    "decay": (0.02, 3.0),  # weight decay, whatever the number of cases
    "sparsity": (0.02, 5.0),  # a group lasso penalty, which switches whole attributes off
    "bin_prior": (0.5, 50.0),  # multiplies the L2 penalty on the bins' weights
    "rate_factor": (0.4, 3.0),  # multiplies the learning rate
}
LOWEST, HIGHEST = np.log(list(GENES.values())).T

# The initial population, most useful first. A row is: the number of hidden layers, whether bins are read, the genes.
FOR_CLASSES = (
    (1, True, 1, 0.2, 1, 1, 1),
    (2, False, 1, 0.2, 0.1, 1, 1),
    (0, True, 8, 0.02, 0.05, 1, 1),
    (2, True, 0.2, 0.2, 0.3, 1, 1),
    (0, False, 1, 0.02, 0.02, 1, 1),
    (1, False, 0.3, 0.1, 0.1, 1, 2),
    (1, True, 1, 0.3, 3, 1, 1),
    (1, False, 6, 0.3, 0.3, 1, 2),
    (0, True, 50, 0.02, 0.05, 1, 1),
    (1, True, 3, 1.2, 0.3, 1, 1),
    (0, True, 1, 0.02, 0.5, 1, 1),
    (1, True, 1, 0.2, 0.3, 20, 2),
)
FOR_VALUES = (
    (2, True, 0.1, 0.2, 0.5, 3, 1),
    (0, False, 0.05, 0.02, 0.02, 1, 1),
    (1, True, 1, 0.3, 2, 3, 1),
    (2, False, 0.1, 0.2, 0.3, 1, 1),
    (2, True, 0.03, 0.08, 0.05, 1, 1),
    (2, True, 0.05, 0.3, 2, 1, 1),
    (1, False, 1, 0.3, 0.3, 1, 1),
    (0, True, 5, 0.02, 0.2, 1, 1),
    (2, True, 1, 1, 0.3, 5, 1),
    (1, True, 0.05, 0.1, 0.3, 1, 1),
    (1, False, 0.03, 0.05, 0.1, 1, 2),
    (1, True, 8, 0.5, 0.5, 10, 1),
)
FOR_TRUTH_TABLES = (1, False, 0.05, 0.05, 0.05, 1, 2)
MUTATION, MUTATION_SPREAD = 0.7, 0.8  # the chance that a gene mutates, and the standard deviation of its step
CROSSOVER_SKIPPED = 0.5  # the chance that a child takes all its genes from its mother
GROWTH = 0.3  # the chance that a child gets a larger structure
WIDEST_DOUBLED = 64  # wider hidden layers do not grow


@dataclass(frozen=True, eq=False)
class Genome:
    hidden: tuple[int, ...]
    binned: bool
    genes: Array  # (len(GENES),)
    network: Network | None = None  # a member for each split; before training, the mother's


def initial_population(plan: Plan, has_bins: bool, rng: Generator) -> list[Genome]:
    rows: list[tuple[Any, ...]] = list(FOR_VALUES if plan.has_values else FOR_CLASSES)
    if plan.truth_table or plan.search == "none":
        rows = [FOR_TRUTH_TABLES if plan.truth_table else rows[0]] * plan.population
    fixed = [Genome(_layers(plan, depth), binned and has_bins, np.log(genes)) for depth, binned, *genes in rows]
    return (fixed + random_genomes(plan, has_bins, plan.population - len(fixed), rng))[: plan.population]


def random_genomes(plan: Plan, has_bins: bool, count: int, rng: Generator) -> list[Genome]:
    return [
        Genome(_layers(plan, rng.integers(3)), has_bins and rng.random() < 0.6, rng.uniform(LOWEST, HIGHEST))
        for _ in range(count)
    ]


def children(
    parents: Sequence[Genome], costs: Array, count: int, plan: Plan, has_bins: bool, rng: Generator
) -> list[Genome]:
    """Selection, crossover and mutation. A child inherits its mother's weights and structure, which may grow."""
    genes = np.array([parent.genes for parent in parents])
    mothers, fathers = tournament(costs, 2 * count, max(2, len(parents) // 3), rng).reshape(2, count)
    mothers[0] = costs.argmin()  # the best genome always has a child
    skipped = rng.random((count, 1)) < CROSSOVER_SKIPPED
    mixed = np.where(skipped, genes[mothers], uniform_crossover(genes[mothers], genes[fathers], rng))
    mutated = gaussian_mutation(mixed, MUTATION, MUTATION_SPREAD, rng).clip(LOWEST, HIGHEST)
    offspring = [replace(parents[mother], genes=own) for mother, own in zip(mothers, mutated, strict=True)]
    return [_grown(child, plan, has_bins, rng) if rng.random() < GROWTH else child for child in offspring]


def _grown(genome: Genome, plan: Plan, has_bins: bool, rng: Generator) -> Genome:
    """The genome with bins, a second hidden layer or twice the neurons: one of those open to it, at random."""
    options = []
    if has_bins and not genome.binned:
        options.append(replace(genome, binned=True))
    if plan.hidden is None and len(genome.hidden) == 1:
        options.append(replace(genome, hidden=genome.hidden * 2))
    if plan.hidden is None and genome.hidden and genome.hidden[0] == plan.width <= WIDEST_DOUBLED:
        options.append(replace(genome, hidden=tuple(2 * units for units in genome.hidden)))
    return options[rng.integers(len(options))] if options else genome


def _layers(plan: Plan, depth: int | np.integer) -> tuple[int, ...]:
    return (plan.width,) * int(depth) if plan.hidden is None else plan.hidden
