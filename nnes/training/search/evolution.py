"""The default learner's genetic algorithm. BP trains every genome, and held-out cases give its fitness."""

from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.model.conjunctions import Conjunction
from nnes.training.search.boosting import Found, conjunctions_by_split
from nnes.training.search.ensemble import Candidate, EnsembleSelection, mean_outputs
from nnes.training.search.genomes import Genome, children, conjunction_readers, initial_population, random_genomes
from nnes.training.search.trainer import Trainer
from nnes.training.stage import Stage

LEAST_GAIN = 0.012  # as a share of the error
# With few held-out cases, some new genome gains by luck. So this, divided by their number, is added to LEAST_GAIN.
CHANCE_GAIN = 15
NEGLIGIBLE_ERROR = 0.005  # so that the search does not go on for a share of almost nothing


@dataclass(frozen=True, eq=False)
class Evolved:
    candidates: list[Candidate]  # the genomes of every generation
    history: Array  # (generations, 2): the population's best and mean cost
    clear: set[Conjunction]  # those of the last split that are beyond chance


def evolve(trainer: Trainer, stage: Stage) -> Evolved:
    """Each generation, train and score the new genomes, keep the best so far, and breed from those, until it stalls.

    Conjunctions are evolved after the first generation, and are added to the trainer's features.
    """
    plan, tested = trainer.plan, len(trainer.features.splits.tested)
    ends = np.arange(2, plan.generations + 2) / (plan.generations + 1)  # the first generation takes twice as long
    candidates: list[Candidate] = []
    found: Found = {}
    errors: list[float] = []  # the ensemble's, after each generation
    history, genomes = [], initial_population(plan, trainer.features.offered, trainer.rng)
    for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False), 1):
        part = stage.part(start, end, f"Generation {number}", 1)
        selection = EnsembleSelection(trainer.features, plan)  # before training, so that any old features are freed
        trained = trainer.train(genomes, plan.steps_in(number), part)
        candidates += [selection.score(each, bred=number > 1) for each in trained]
        population = sorted(candidates, key=lambda each: each.cost)[: plan.population]
        history.append((population[0].cost, np.mean([each.cost for each in population])))
        errors.append(selection.error(mean_outputs(selection.select(candidates))))
        if stage.is_late() or number == plan.generations or _has_stalled(errors, plan.patience, tested):
            break
        genomes = []
        if number == 1 and (found := _add_conjunctions(trainer, candidates, stage.part(end, end, part.name, 1))):
            genomes = conjunction_readers(plan, trainer.features.offered)
        genomes += _offspring(population, trainer)
    return Evolved(candidates, np.array(history), {each for each, clear in found.items() if clear})


def _has_stalled(errors: list[float], patience: int, tested: int) -> bool:
    """Whether the last few generations have hardly lowered the ensemble's error on the `tested` cases."""
    least_gain = (LEAST_GAIN + CHANCE_GAIN / tested) * (errors[-1] + NEGLIGIBLE_ERROR)
    return len(errors) > patience and errors[-1 - patience] - errors[-1] < least_gain


def _add_conjunctions(trainer: Trainer, candidates: list[Candidate], stage: Stage) -> Found:
    """Evolve conjunctions on a linear genome's errors. Gives the last split's, which the finished network may read."""
    linear = [each for each in candidates if not each.genome.hidden]
    if not trainer.plan.conjunction_rounds or not linear:
        return {}
    # With bins, it has already explained what each attribute does alone.
    base = min(linear, key=lambda each: (not each.genome.inputs.bins, each.cost)).genome
    found = conjunctions_by_split(trainer.features, base, trainer.plan, trainer.rng, stage)
    if found[-1]:
        trainer.features = trainer.features.with_conjunctions(found)
    return found[-1]


def _offspring(parents: list[Candidate], trainer: Trainer) -> list[Genome]:
    plan, offered, rng = trainer.plan, trainer.features.offered, trainer.rng
    count = max(2, plan.population // 4)
    if plan.search == "evolve":
        costs = np.array([each.cost for each in parents])
        return children([each.genome for each in parents], costs, count, plan, offered, rng)
    if plan.search == "random":
        return random_genomes(plan, offered, count, rng)
    return initial_population(plan, offered, rng)[:count]
