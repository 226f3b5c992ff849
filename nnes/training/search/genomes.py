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
    "prior": (0.02, 100.0),  # a squared penalty, which counts for less as cases grow
    "decay": (0.02, 3.0),  # weight decay, which does not
    "sparsity": (0.02, 5.0),  # a group penalty that switches whole attributes off
    "bin_prior": (0.5, 50.0),  # how much more the prior bears on the bins
    "pace": (0.4, 3.0),  # multiplies the learning rate
}
LOWEST, HIGHEST = np.log(list(GENES.values())).T

# The first generation, most useful first: hidden layers, whether it reads the bins, then the genes.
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
BY_HEART = (1, False, 0.05, 0.05, 0.05, 1, 2)
MUTATION, MUTATION_SPREAD, GROWTH = 0.7, 0.8, 0.3
WIDEST_DOUBLED = 64


@dataclass(frozen=True, eq=False)
class Genome:
    hidden: tuple[int, ...]
    binned: bool
    genes: Array  # (len(GENES),)
    network: Network | None = None  # a member for each split; before training, the mother's


def founders(plan: Plan, has_bins: bool, rng: Generator) -> list[Genome]:
    rows: list[tuple[Any, ...]] = list(FOR_VALUES if plan.values else FOR_CLASSES)
    if plan.by_heart or plan.search == "none":
        rows = [BY_HEART if plan.by_heart else rows[0]] * plan.population
    known = [Genome(_layers(plan, depth), binned and has_bins, np.log(genes)) for depth, binned, *genes in rows]
    return (known + strangers(plan, has_bins, plan.population - len(known), rng))[: plan.population]


def strangers(plan: Plan, has_bins: bool, count: int, rng: Generator) -> list[Genome]:
    """Genomes drawn at random."""
    return [
        Genome(_layers(plan, rng.integers(3)), has_bins and rng.random() < 0.6, rng.uniform(LOWEST, HIGHEST))
        for _ in range(count)
    ]


def children(
    parents: Sequence[Genome], costs: Array, count: int, plan: Plan, has_bins: bool, rng: Generator
) -> list[Genome]:
    """Each has its mother's weights, a mutated mix of both parents' genes, and now and then a larger structure."""
    genes = np.array([parent.genes for parent in parents])
    mothers, fathers = tournament(costs, 2 * count, max(2, len(parents) // 3), rng).reshape(2, count)
    mothers[0] = costs.argmin()
    mixed = np.where(
        rng.random((count, 1)) < 0.5, genes[mothers], uniform_crossover(genes[mothers], genes[fathers], rng)
    )
    mutated = gaussian_mutation(mixed, MUTATION, MUTATION_SPREAD, rng).clip(LOWEST, HIGHEST)
    born = [replace(parents[mother], genes=own) for mother, own in zip(mothers, mutated, strict=True)]
    return [_grown(child, plan, has_bins, rng) if rng.random() < GROWTH else child for child in born]


def _grown(genome: Genome, plan: Plan, has_bins: bool, rng: Generator) -> Genome:
    options = [replace(genome, binned=True)] * (has_bins and not genome.binned)
    if plan.hidden is None and genome.hidden:
        options += [replace(genome, hidden=genome.hidden * 2)] * (len(genome.hidden) == 1)
        options += [replace(genome, hidden=tuple(2 * units for units in genome.hidden))] * (
            genome.hidden[0] == plan.width <= WIDEST_DOUBLED
        )
    return options[rng.integers(len(options))] if options else genome


def _layers(plan: Plan, depth: int | np.integer) -> tuple[int, ...]:
    return (plan.width,) * int(depth) if plan.hidden is None else plan.hidden
