"""Backpropagation for genomes. A few of one shape train together, as one float32 array, and each group is one task."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network, Shape
from nnes.training.dataset import refuse_divergence
from nnes.training.descent import Descent, scheduled
from nnes.training.linear import fit_least_squares
from nnes.training.monotone import MonotoneWeights
from nnes.training.parallel import map_on_cores
from nnes.training.search.editing import deepened, random_network, scaled, summed, with_inputs
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.penalties import Penalties
from nnes.training.search.plan import Plan
from nnes.training.stage import Stage
from nnes.training.workers import run_all

SHRINK_EVERY = 4  # steps between applications of weight decay and the lassos; more often only costs time
LINEAR_RATE_FACTOR, LINEAR_STEPS = 5.0, 0.4  # a linear network's cost is convex, so it takes fewer and larger steps
CONVERGED_RATE_FACTOR = 0.15
# The shares of its old weights, and of random ones, that a network starts from. The noise lets weights that the
# penalties set to zero grow again. Final members get more, so that the copies of one genome differ.
CHILD_START, FINAL_START = (1, 0.1), (0.8, 0.3)
CURVE_POINTS = 40
# Rough seconds for a step: a fixed part, and a part for each weight and case. They only order and divide the work.
STEP_SECONDS, WEIGHT_SECONDS = 5e-5, 1e-10
GROUP_WEIGHTS = 20_000  # a larger group saves no more time, and shares less evenly among the cores


@dataclass(frozen=True, eq=False)
class Group:
    """Genomes of one shape. A member is one genome's network for one split."""

    genomes: list[Genome]
    splits: Array  # (members,): the split whose choice of inputs each may read
    final: bool  # whether they train on all the cases, or each on its split's
    steps: int
    converged: bool  # the weights need only a low learning rate, and no noise
    rng: Generator


@dataclass(frozen=True, eq=False)
class Descended:
    network: Network
    epochs: float = 0.0
    curve: Array | None = None  # the training cost, for a group that BP trained from random weights


@dataclass
class Trainer:
    features: Features
    plan: Plan
    rng: Generator
    cluster: Executor | None = None
    epochs: float = 0.0  # summed over all the networks trained so far
    curves: list[Array] = field(default_factory=list)  # the training costs of the groups that began at random

    def train(
        self, genomes: Sequence[Genome], steps: int, stage: Stage, final: Array | None = None, converged: bool = False
    ) -> list[Genome]:
        """The genomes after BP, each with a member for each split. Steps are left out where the deadline requires it.

        With `final` (genomes,), each has one member, which comes from that split and now trains on all the cases.
        """
        splits = np.tile(np.arange(len(self.features.splits)), (len(genomes), 1)) if final is None else final[:, None]
        places = list(_groups_of_one_shape(genomes, [splits.shape[1] * self._shape(each).size for each in genomes]))
        groups = [
            Group([genomes[at] for at in own], splits[own].ravel(), final is not None, steps, converged, rng)
            for own, rng in zip(places, self.rng.spawn(len(places)), strict=True)
        ]
        trained = list(genomes)
        for own, result in zip(places, self._results(groups, stage), strict=True):
            self.epochs += result.epochs
            self.curves += [] if result.curve is None else [result.curve]
            for at, weights in zip(own, np.split(result.network.weights, len(own)), strict=True):
                trained[at] = replace(genomes[at], network=Network(result.network.shape, weights), inherited=None)
        return trained

    def _results(self, groups: list[Group], stage: Stage) -> list[Descended]:
        work = partial(_train, self.features, self.plan)
        if self.cluster:
            remote = partial(work, stage=Stage(deadline=stage.deadline))
            return run_all(remote, groups, self.cluster, stage.progress, stage.name)
        return map_on_cores(work, groups, list(map(self._seconds, groups)), stage, self.features.dataset.facts.size)

    def _shape(self, genome: Genome) -> Shape:
        return _shape(self.features, genome)

    def _seconds(self, group: Group) -> float:
        shape, batch = self._shape(group.genomes[0]), min(self.plan.batch, len(self.features.dataset))
        return _steps(group, self.plan) * (STEP_SECONDS + WEIGHT_SECONDS * len(group.splits) * shape.size * batch)


def _train(features: Features, plan: Plan, group: Group, stage: Stage) -> Descended:
    first, members = group.genomes[0], len(group.splits) // len(group.genomes)
    weights = np.vstack([_first_weights(features, genome, members, group) for genome in group.genomes])
    network = Network(_shape(features, first), weights)
    seen = np.ones((len(weights), len(features.dataset)), bool) if group.final else features.splits.train[group.splits]
    result = Descended(network)
    if (
        any(first.inputs)
        or first.robust
        or features.dataset.monotone
        or not fit_least_squares(network, features.plain, seen)
    ):
        with np.errstate(all="ignore"):  # divergence has an error of its own
            result = _descend(features, plan, group, network, seen, stage)
    refuse_divergence(weights)
    return result


def _descend(features: Features, plan: Plan, group: Group, network: Network, seen: Array, stage: Stage) -> Descended:
    """Train the group's network in place."""
    first, steps = group.genomes[0], _steps(group, plan)
    columns = features.columns(first.inputs)
    examples, members = features.examples(columns), len(seen) // len(group.genomes)
    genes = np.exp([each.genes for each in group.genomes], dtype=np.float32).repeat(members, axis=0)
    allowed = features.allowed(first.inputs)[group.splits][:, columns]
    penalties = Penalties(network, genes, examples, features.is_bin[columns], allowed, plan.penalty_scale)
    factor = CONVERGED_RATE_FACTOR if group.converged else 1 if network.shape.hidden else LINEAR_RATE_FACTOR
    epoch = None if plan.truth_table else features.oversampled
    descent = Descent(network, examples, seen, plan.batch, group.rng, epoch, first.dropout, first.robust)
    monotone, curve = MonotoneWeights(network, features.dataset, examples.encoding), []
    for step, done in enumerate(_shares_done(steps, stage.seconds_left())):
        rate = scheduled(plan.learning_rate * factor, done)
        descent.adam.step(penalties.added_to(descent.next_gradient()), rate, penalties.rate_factors)
        penalties.mask()
        if step % SHRINK_EVERY == 0:
            refuse_divergence(network.weights[:, -1])  # one threshold, before decay can hide its growth
            penalties.shrink(SHRINK_EVERY * rate)
            if not examples.cost.classes:
                penalties.follow_noise(descent.squared_error())
        monotone.project()
        if step % (1 + steps // CURVE_POINTS) == 0:
            curve.append((done, 0 if first.network else descent.cost()))
            stage.report(done)
    epochs = descent.adam.steps * descent.batch * len(genes) / len(examples)
    costs = None if first.network else np.interp(np.linspace(0, 1, CURVE_POINTS), *np.transpose(curve))
    return Descended(network, epochs, costs)


def _steps(group: Group, plan: Plan) -> int:
    return max(1, round(group.steps if group.genomes[0].hidden else LINEAR_STEPS * min(group.steps, plan.steps)))


def _shape(features: Features, genome: Genome) -> Shape:
    outputs = sum(target.width for target in features.dataset.targets)
    shortcut = bool(genome.hidden and features.dataset.monotone)
    return Shape(int(features.columns(genome.inputs).sum()), genome.hidden, outputs, shortcut=shortcut)


def _first_weights(features: Features, genome: Genome, members: int, group: Group) -> Array:
    """The genome's inherited weights, grown to its own shape; or random ones, where it has none."""
    shape, network, columns = _shape(features, genome), genome.network, features.columns(genome.inputs)
    spread = np.full(
        shape.inputs + 1, 0.5 / np.sqrt(genome.inputs.attributes or len(features.dataset.facts)), np.float32
    )
    spread[:-1][features.is_bin[columns]] *= 0.3
    if network is None:
        return random_network(shape, members, spread, group.rng).weights
    if genome.inherited:
        network = with_inputs(network, features.columns(genome.inherited), columns)
    if len(network.shape.hidden) < len(shape.hidden):
        network = deepened(network)
    if network.shape != shape:  # twice as wide: add as many new neurons, with little effect on the outputs
        network = summed([network, scaled(random_network(network.shape, members, spread, group.rng), 0.1)])
    if group.converged:
        return network.weights
    kept, noise = FINAL_START if group.final else CHILD_START
    return kept * network.weights + noise * random_network(shape, members, spread, group.rng).weights


def _groups_of_one_shape(genomes: Sequence[Genome], weights: Sequence[int]) -> Iterator[list[int]]:
    """The genomes' indices, grouped. The groups never depend on the number of cores, and so neither do the results."""
    shapes = [(each.hidden, each.inputs, each.dropout, each.robust, not each.network) for each in genomes]
    for shape in sorted(set(shapes)):
        indices = [index for index, own in enumerate(shapes) if own == shape]
        count = np.clip(round(len(indices) * weights[indices[0]] / GROUP_WEIGHTS), 1, len(indices))
        yield from (part.tolist() for part in np.array_split(indices, count))


def _shares_done(steps: int, seconds: float) -> Iterator[float]:
    """Before each step, the share of training that is done: of the steps, or of the time if that is larger."""
    started = time.time()
    yield 0.0
    for step in range(1, steps):
        if (done := max(step / steps, (time.time() - started) / max(seconds, 1e-9))) >= 1:
            return
        yield done
