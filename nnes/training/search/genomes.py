"""A genome is a structure, genes that say how BP should train it, and the weights that BP has reached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.operators import gaussian_mutation, tournament, uniform_crossover
from nnes.training.search import initial
from nnes.training.search.features import Inputs
from nnes.training.search.genes import HIGHEST, LOWEST
from nnes.training.search.plan import Plan

MUTATION, MUTATION_SPREAD = 0.7, 0.6  # the chance that a gene mutates, and the standard deviation of its step
CROSSOVER_SKIPPED = 0.5  # the chance that a child takes all its genes from its mother
RESTRUCTURING = 0.7  # the chance that a child's structure changes
WIDEST_DOUBLED = 64  # wider hidden layers do not grow


@dataclass(frozen=True, eq=False)
class Genome:
    hidden: tuple[int, ...]
    inputs: Inputs
    genes: Array  # the logarithms of `Genes`
    dropout: bool = False  # each step hides some of the inputs
    robust: bool = False  # a value's largest errors count as smaller ones (the Huber loss)
    network: Network | None = None  # a member for each split; before training, the mother's
    inherited: Inputs | None = None  # in a child that is not yet trained: the inputs of that network


def initial_population(plan: Plan, offered: Inputs, rng: Generator) -> list[Genome]:
    """`offered` says which kinds of input the table has."""
    starts: Sequence[initial.Start] = initial.FOR_VALUES if plan.has_values else initial.FOR_CLASSES
    if plan.truth_table or plan.search == "none":
        starts = [initial.FOR_TRUTH_TABLES if plan.truth_table else starts[0]] * plan.population
    fixed = [_genome(start, plan, offered) for start in starts[: plan.population]]
    narrowed = [_genome(start, plan, offered) for start in initial.FOR_WIDE_TABLES if offered.attributes]
    return fixed + random_genomes(plan, offered, plan.population - len(fixed), rng) + narrowed


def conjunction_readers(plan: Plan, offered: Inputs) -> list[Genome]:
    starts = initial.CONJUNCTIONS_FOR_VALUES if plan.has_values else initial.CONJUNCTIONS_FOR_CLASSES
    return [_genome(start, plan, offered) for start in starts]


def random_genomes(plan: Plan, offered: Inputs, count: int, rng: Generator) -> list[Genome]:
    def random_genome() -> Genome:
        bins, conjunctions, narrowed, dropout, robust = (rng.random(5) < [0.6, 0.5, 0.5, 0.25, 0.5]).tolist()
        attributes = round(offered.attributes ** rng.uniform(0.3, 0.8)) * narrowed
        inputs = Inputs(bins and offered.bins, conjunctions and offered.conjunctions, attributes)
        genes = rng.uniform(LOWEST, HIGHEST)
        return Genome(_layers(plan, int(rng.integers(3))), inputs, genes, dropout, robust and plan.has_values)

    return [random_genome() for _ in range(count)]


def children(
    parents: Sequence[Genome], costs: Array, count: int, plan: Plan, offered: Inputs, rng: Generator
) -> list[Genome]:
    """Selection, crossover and mutation. A child inherits its mother's weights and structure, which may change."""
    genes = np.array([parent.genes for parent in parents])
    mothers, fathers = tournament(costs, 2 * count, max(2, len(parents) // 3), rng).reshape(2, count)
    mothers[0] = costs.argmin()  # the best genome always has a child
    skipped = rng.random((count, 1)) < CROSSOVER_SKIPPED
    mixed = np.where(skipped, genes[mothers], uniform_crossover(genes[mothers], genes[fathers], rng))
    mutated = gaussian_mutation(mixed, MUTATION, MUTATION_SPREAD, rng).clip(LOWEST, HIGHEST)
    offspring = [
        replace(parents[mother], genes=own, inherited=parents[mother].inputs)
        for mother, own in zip(mothers, mutated, strict=True)
    ]
    return [_restructured(child, plan, offered, rng) if rng.random() < RESTRUCTURING else child for child in offspring]


def _restructured(genome: Genome, plan: Plan, offered: Inputs, rng: Generator) -> Genome:
    """One change, drawn from those open to it: other inputs, a second hidden layer, more neurons or another loss."""
    options = [replace(genome, inputs=inputs) for inputs in _other_inputs(genome.inputs, offered)]
    if plan.hidden is None and len(genome.hidden) == 1:
        options.append(replace(genome, hidden=genome.hidden * 2))
    if plan.hidden is None and genome.hidden and genome.hidden[0] == plan.width <= WIDEST_DOUBLED:
        options.append(replace(genome, hidden=tuple(2 * units for units in genome.hidden)))
    if plan.has_values:
        options.append(replace(genome, robust=not genome.robust))
    return options[rng.integers(len(options))] if options else genome


def _other_inputs(inputs: Inputs, offered: Inputs) -> list[Inputs]:
    counts = (inputs.attributes * 2 // 3, inputs.attributes * 3 // 2)
    others = [inputs._replace(bins=offered.bins), inputs._replace(conjunctions=offered.conjunctions)]
    others += [inputs._replace(attributes=count) for count in counts if 0 < count < offered.attributes]
    return [each for each in others if each != inputs]


def _genome(start: initial.Start, plan: Plan, offered: Inputs) -> Genome:
    inputs = Inputs(start.bins and offered.bins, offered.conjunctions, start.attributes)
    return Genome(_layers(plan, start.depth), inputs, np.log(start.genes), start.dropout, start.robust)


def _layers(plan: Plan, depth: int) -> tuple[int, ...]:
    return (plan.width,) * depth if plan.hidden is None else plan.hidden
