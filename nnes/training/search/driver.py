"""The default GA-BP: evolve genomes, train a committee of them on every case, and merge it into one network."""

import time
from dataclasses import dataclass, replace

import numpy as np

from nnes.network import Array, Network
from nnes.training.lesson import Lesson, Progress, Run, Splits, Trained, silent
from nnes.training.search.committee import Candidate, brier, candidate, choose, costs, honest_outputs
from nnes.training.search.features import Features, past_the_record
from nnes.training.search.genomes import Genome, children, founders, strangers
from nnes.training.search.nursery import Nursery
from nnes.training.search.plan import Plan
from nnes.training.search.shrinking import shrunk
from nnes.training.search.surgery import scaled, summed
from nnes.training.threads import one_thread
from nnes.training.workers import run_all

SEARCHING, FINISHING = 0.65, 0.7  # shares of the time that is left
FINAL_STEPS = 1.5  # times a genome's


@dataclass(frozen=True, eq=False)
class Island:
    """One independent search."""

    lesson: Lesson
    splits: Splits
    plan: Plan
    seed: tuple[int, int]
    seconds: float


@dataclass(frozen=True, eq=False)
class Evolved:
    candidates: list[Candidate]  # every genome that was born
    history: Array  # (generations, 2): the best and the mean cost of the living
    epochs: float


def train_default(lesson: Lesson, splits: Splits, plan: Plan, line: Trained, run: Run) -> Trained:
    """`line` is the linear model of the same lesson."""
    features, rng = Features(lesson, plan.bins), np.random.default_rng(run.seed)
    examples, desired = features.full, features.full.desired(splits.tested)
    islands = _search(lesson, splits, plan, features, run)
    candidates = [each for island in islands for each in island.candidates]
    held_out = honest_outputs(candidates, plan.members, examples.cost, desired)
    chosen = choose(candidates, plan.members, examples.cost, desired, np.arange(desired.shape[1]))
    nursery = Nursery(features, plan, rng)
    network, encoding = _merged([candidates[index] for index in chosen], nursery, run), examples.encoding
    run.progress("Pruning", 0.95)
    error, kept = float(brier(examples.cost, held_out, desired)), np.ones(encoding.size, bool)
    if plan.hidden is None:
        network, kept = shrunk(network, examples, error, plan.healing if time.time() < run.deadline - 1 else 0, rng)
    encoding, network = past_the_record(
        encoding.keeping(kept), examples.uncentred(network, kept), line, examples.values
    )
    history = islands[0].history
    curves = {"ga_best": history[:, 0], "ga_mean": history[:, 1], "bp_error": nursery.curve()}
    curves = {name: curve for name, curve in curves.items() if len(curve)}
    work = {
        "ga_evaluations": len(candidates),
        "bp_epochs": round(nursery.epochs + sum(each.epochs for each in islands)),
    }
    return Trained(encoding, examples.targets, network, held_out, curves, work, plan.as_settings())


def _search(lesson: Lesson, splits: Splits, plan: Plan, features: Features, run: Run) -> list[Evolved]:
    seconds = SEARCHING * (run.deadline - time.time()) / plan.islands
    islands = [Island(lesson, splits, plan, (run.seed, number), seconds) for number in range(plan.islands)]
    progress = _within(run.progress, "Evolving", 0, 0.8)
    if len(islands) == 1:
        return [evolve(islands[0], progress, features)]
    return run_all(evolve, islands, run.executor, progress, "Evolving")


def evolve(island: Island, progress: Progress = silent, features: Features | None = None) -> Evolved:
    """Each generation, BP trains the newborn on every split, held-out cases judge them, and the worst give way."""
    plan, splits, rng = island.plan, island.splits, np.random.default_rng(island.seed)
    deadline, features = time.time() + island.seconds, features or Features(island.lesson, plan.bins)
    nursery, desired = Nursery(features, plan, rng), features.full.desired(splits.tested)
    candidates, history, newborn = [], [], founders(plan, features.has_bins, rng)
    with one_thread():
        for generation in range(plan.generations):
            watch = _within(
                progress, f"Generation {generation + 1}", *np.divide([generation, generation + 1], plan.generations)
            )
            trained = nursery.train(newborn, splits.train, plan.steps, deadline, watch)
            candidates += [candidate(each, features.examples(each.binned), splits, desired) for each in trained]
            fitness = costs(candidates, features.full.cost, desired)
            living = np.argsort(fitness, kind="stable")[: plan.population]
            history.append((fitness[living[0]], fitness[living].mean()))
            if time.time() > deadline:
                break
            newborn = _offspring([candidates[index].genome for index in living], fitness[living], nursery)
    return Evolved(candidates, np.array(history), nursery.epochs)


def _offspring(parents: list[Genome], fitness: Array, nursery: Nursery) -> list[Genome]:
    plan, has_bins, count = nursery.plan, nursery.features.has_bins, -(-nursery.plan.population // 2)
    if plan.search == "none":
        return founders(plan, has_bins, nursery.rng)[:count]
    if plan.search == "random":
        return strangers(plan, has_bins, count, nursery.rng)
    return children(parents, fitness, count, plan, has_bins, nursery.rng)


def _merged(committee: list[Candidate], nursery: Nursery, run: Run) -> Network:
    """Each seat goes on from a different split's weights, now on every case."""
    seats = []
    for seat, member in enumerate(committee):
        network = member.genome.network
        assert network is not None
        seats.append(
            replace(member.genome, network=Network(network.shape, network.weights[[seat % len(network.weights)]]))
        )
    features, steps = nursery.features, round(FINAL_STEPS * nursery.plan.steps)
    deadline = time.time() + FINISHING * (run.deadline - time.time())
    progress = _within(run.progress, "Training the committee", 0.8, 0.95)
    trained = nursery.train(seats, np.ones((1, len(features.full)), bool), steps, deadline, progress)
    return summed(
        [
            scaled(features.with_bins(genome.network), member.factors / len(committee))
            for genome, member in zip(trained, committee, strict=True)
            if genome.network
        ]
    )


def _within(progress: Progress, stage: str, start: float, end: float) -> Progress:
    """Progress through one part of a job."""
    return lambda detail, done: progress(detail or stage, start + done * (end - start))
