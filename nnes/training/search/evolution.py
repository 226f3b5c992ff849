"""The default learner's genetic algorithm. BP trains every genome, and held-out cases give its fitness."""

import math
import time
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.progress import Progress, silent
from nnes.training.dataset import Dataset, Splits
from nnes.training.search.ensemble import Candidate, EnsembleSelection
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome, children, initial_population, random_genomes
from nnes.training.search.plan import Plan
from nnes.training.search.trainer import Trainer
from nnes.training.stage import Stage


@dataclass(frozen=True, eq=False)
class Island:
    """One independent search, which may run in another process."""

    dataset: Dataset
    splits: Splits
    plan: Plan
    seed: tuple[int, int]
    seconds: float


@dataclass(frozen=True, eq=False)
class Evolved:
    candidates: list[Candidate]  # the genomes of every generation
    history: Array  # (generations, 2): the population's best and mean cost
    epochs: float


def evolve(island: Island, progress: Progress = silent, features: Features | None = None) -> Evolved:
    """Each generation, train and score the new genomes, keep the best so far, and breed from those."""
    plan, splits, rng = island.plan, island.splits, np.random.default_rng(island.seed)
    stage, features = Stage(progress, time.time() + island.seconds), features or Features(island.dataset, plan.bins)
    trainer, selection = Trainer(features, plan, rng), EnsembleSelection(features, splits, plan)
    candidates: list[Candidate] = []
    history, genomes = [], initial_population(plan, features.has_bins, rng)
    for done in range(plan.generations):
        part = stage.part(done / plan.generations, (done + 1) / plan.generations, f"Generation {done + 1}", 1)
        candidates += map(selection.score, trainer.train(genomes, splits.train, plan.steps, part))
        population = sorted(candidates, key=lambda each: each.cost)[: plan.population]
        history.append((population[0].cost, np.mean([each.cost for each in population])))
        if stage.is_late():
            break
        genomes = _offspring(population, plan, features.has_bins, rng)
    return Evolved(candidates, np.array(history), trainer.epochs)


def _offspring(parents: list[Candidate], plan: Plan, has_bins: bool, rng: Generator) -> list[Genome]:
    count = math.ceil(plan.population / 2)
    if plan.search == "none":
        return initial_population(plan, has_bins, rng)[:count]
    if plan.search == "random":
        return random_genomes(plan, has_bins, count, rng)
    costs = np.array([each.cost for each in parents])
    return children([each.genome for each in parents], costs, count, plan, has_bins, rng)
