"""The default GA-BP: evolve genomes, train a committee of them on every case, and merge it into one network."""

import time
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network, Shape
from nnes.progress import Progress, silent
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.search.committee import Candidate, Jury
from nnes.training.search.features import Features, past_the_record
from nnes.training.search.genomes import Genome, children, founders, strangers
from nnes.training.search.nursery import Nursery
from nnes.training.search.plan import Plan
from nnes.training.search.shrinking import shrunk
from nnes.training.search.surgery import scaled, summed
from nnes.training.workers import run_all

SEARCHING, SCHOOLING, FINISHING = 0.55, 0.6, 0.6  # shares of the time that is left
FINAL_STEPS = 1.5  # times a genome's


@dataclass(frozen=True, eq=False)
class Island:
    """One independent search."""

    dataset: Dataset
    splits: Splits
    plan: Plan
    seed: tuple[int, int]
    seconds: float


@dataclass(frozen=True, eq=False)
class Evolved:
    candidates: list[Candidate]  # every genome that was born
    history: Array  # (generations, 2): the best and the mean cost of the living
    epochs: float


def train_default(dataset: Dataset, splits: Splits, plan: Plan, line: Trained, run: Run) -> Trained:
    """`line` is the linear model of the same dataset."""
    features = Features(dataset, plan.bins)
    examples, nursery = features.full, Nursery(features, plan, np.random.default_rng(run.seed))
    jury = Jury(features, splits, plan)
    islands = _search(dataset, splits, plan, features, run)
    candidates = [each for island in islands for each in island.candidates]
    if plan.schooling:
        candidates += _schooled(jury.choose(candidates), jury, nursery, run)
    held_out = jury.honest_outputs(candidates)
    network = _merged(jury.choose(candidates), nursery, run)
    run.progress("Pruning", 0.95)
    kept = np.ones(examples.encoding.size, bool)
    if plan.hidden is None:
        healing = plan.healing if time.time() < run.deadline - 1 else 0
        network, kept = shrunk(network, examples, jury.error(held_out), healing, nursery.rng)
    encoding, network = examples.encoding.keeping(kept), examples.uncentred(network, kept)
    encoding, network = past_the_record(encoding, network, line, examples.values)
    best, mean = islands[0].history.T
    curves = {"ga_best": best, "ga_mean": mean} | ({"bp_error": nursery.curve()} if nursery.curves else {})
    epochs = nursery.epochs + sum(island.epochs for island in islands)
    work = {"ga_evaluations": len(candidates), "bp_epochs": round(epochs)}
    return Trained(encoding, examples.targets, network, held_out, curves, work, plan.as_settings())


def _search(dataset: Dataset, splits: Splits, plan: Plan, features: Features, run: Run) -> list[Evolved]:
    seconds = SEARCHING * (run.deadline - time.time()) / plan.islands
    islands = [Island(dataset, splits, plan, (run.seed, number), seconds) for number in range(plan.islands)]
    progress = _within(run.progress, "Evolving", 0, 0.4 if plan.schooling else 0.8)
    if len(islands) == 1:
        return [evolve(islands[0], progress, features)]
    return run_all(evolve, islands, run.executor, progress, "Evolving")


def evolve(island: Island, progress: Progress = silent, features: Features | None = None) -> Evolved:
    """Each generation, BP trains the newborn on every split, held-out cases judge them, and the worst give way."""
    plan, splits, rng = island.plan, island.splits, np.random.default_rng(island.seed)
    deadline, features = time.time() + island.seconds, features or Features(island.dataset, plan.bins)
    nursery, jury = Nursery(features, plan, rng), Jury(features, splits, plan)
    candidates: list[Candidate] = []
    history, newborn = [], founders(plan, features.has_bins, rng)
    for number in range(1, plan.generations + 1):
        watch = _within(progress, f"Generation {number}", (number - 1) / plan.generations, number / plan.generations)
        candidates += map(jury.judge, nursery.train(newborn, splits.train, plan.steps, deadline, watch))
        living = sorted(candidates, key=lambda each: each.cost)[: plan.population]
        history.append((living[0].cost, np.mean([each.cost for each in living])))
        if time.time() > deadline:
            break
        newborn = _offspring(living, nursery)
    return Evolved(candidates, np.array(history), nursery.epochs)


def _offspring(parents: list[Candidate], nursery: Nursery) -> list[Genome]:
    plan, has_bins, count = nursery.plan, nursery.features.has_bins, -(-nursery.plan.population // 2)
    if plan.search == "none":
        return founders(plan, has_bins, nursery.rng)[:count]
    if plan.search == "random":
        return strangers(plan, has_bins, count, nursery.rng)
    costs = np.array([each.cost for each in parents])
    return children([each.genome for each in parents], costs, count, plan, has_bins, nursery.rng)


def _schooled(committee: list[Candidate], jury: Jury, nursery: Nursery, run: Run) -> list[Candidate]:
    """The committee after much more BP on the same splits. Networks with many bins get fewer steps for their cost."""
    genomes, features, plan = [replace(member.genome) for member in committee], nursery.features, nursery.plan
    usual = Shape(features.plain.encoding.size, (plan.width,) * 2, features.plain.outputs).size
    thrift = np.clip(usual / np.mean([member.network.shape.size for member in committee]), 0.4, 1)
    progress, steps = _within(run.progress, "Training the best", 0.4, 0.85), round(thrift * plan.schooling)
    return list(map(jury.judge, nursery.train(genomes, jury.splits.train, steps, _after(SCHOOLING, run), progress)))


def _merged(committee: list[Candidate], nursery: Nursery, run: Run) -> Network:
    """Each seat goes on from a different split's weights, now on every case; then they become one network."""
    seats = [
        replace(
            member.genome, network=Network(member.network.shape, member.network.weights.take([seat], 0, mode="wrap"))
        )
        for seat, member in enumerate(committee)
    ]
    features, plan = nursery.features, nursery.plan
    nursery.gentle, steps = bool(plan.schooling), round(plan.steps * (1 if plan.schooling else FINAL_STEPS))
    progress = _within(run.progress, "Training the committee", 0.85, 0.95)
    trained = nursery.train(seats, np.ones((1, len(features.full)), bool), steps, _after(FINISHING, run), progress)
    networks = [features.with_bins(genome.network) for genome in trained if genome.network]
    return summed([scaled(each, member.factors / len(seats)) for each, member in zip(networks, committee, strict=True)])


def _after(share: float, run: Run) -> float:
    """When that share of the time left will be gone."""
    return time.time() + share * (run.deadline - time.time())


def _within(progress: Progress, stage: str, start: float, end: float) -> Progress:
    """Progress through one part of a job."""
    return lambda detail, done: progress(detail or stage, start + done * (end - start))
