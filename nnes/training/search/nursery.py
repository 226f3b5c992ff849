"""Backpropagation for genomes. Those of one structure train together, as one float32 array."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network, Shape
from nnes.progress import Progress
from nnes.training.dataset import refuse_divergence
from nnes.training.descent import Descent, cosine
from nnes.training.linear import solve
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.penalties import Penalties
from nnes.training.search.plan import Plan
from nnes.training.search.surgery import deepened, newborn, scaled, summed

SHRINK_EVERY = 4  # steps; more often costs time and changes nothing
LINEAR_PACE, LINEAR_STEPS = 5.0, 0.4  # a linear network's cost is convex, so it can hurry
GENTLE_PACE = 0.15
CURVE_POINTS = 40


@dataclass
class Nursery:
    features: Features
    plan: Plan
    rng: Generator
    gentle: bool = False  # go on from well-trained weights without shaking them
    epochs: float = 0.0  # of all the networks trained so far
    curves: list[Array] = field(default_factory=list)  # each structure's training cost, in the last call of `train`

    def train(
        self, genomes: Sequence[Genome], seen: Array, steps: int, deadline: float, progress: Progress
    ) -> list[Genome]:
        """The genomes after BP, with a member for each row of `seen` (members, cases). Hurries to meet the deadline."""
        broods = [list(brood) for _, brood in groupby(sorted(genomes, key=_structure), _structure)]
        work = np.array([len(brood) * self._shape(brood[0]).size for brood in broods], float)
        trained: dict[Genome, Genome] = {}
        self.curves = []
        for index, brood in enumerate(broods):
            seconds = (deadline - time.time()) * work[index] / work[index:].sum()
            weights = np.vstack([self._first_weights(genome, len(seen)) for genome in brood])
            network = Network(self._shape(brood[0]), weights)
            plain_line = not brood[0].binned and solve(network, self.features.plain, np.tile(seen, (len(brood), 1)))
            with np.errstate(all="ignore"):  # divergence is reported below, in words
                for done in () if plain_line else self._descend(network, brood, seen, steps, seconds):
                    progress("", (work[:index].sum() + done * work[index]) / work.sum())
            refuse_divergence(weights)
            for genome, own in zip(brood, np.split(weights, len(brood)), strict=True):
                trained[genome] = replace(genome, network=Network(network.shape, own))
        return [trained[genome] for genome in genomes]

    def curve(self) -> Array:
        """The mean training cost through the last call of `train` on a single split."""
        return np.mean(self.curves, axis=0)

    def _descend(
        self, network: Network, brood: list[Genome], seen: Array, steps: int, seconds: float
    ) -> Iterator[float]:
        """Train in place, now and then yielding the share that is done."""
        examples, linear = self.features.examples(brood[0].binned), not network.shape.hidden
        genes = np.exp([genome.genes for genome in brood], dtype=np.float32).repeat(len(seen), axis=0)
        penalties = Penalties(network, genes, self.features, brood[0].binned, self.plan.leniency)
        pace = genes[:, -1:] * self.plan.learning_rate * (GENTLE_PACE if self.gentle else LINEAR_PACE if linear else 1)
        steps = max(1, round(steps * LINEAR_STEPS)) if linear else steps
        deck = None if self.plan.by_heart else self.features.deck
        descent = Descent(network, examples, np.tile(seen, (len(brood), 1)), self.plan.batch, self.rng, deck)
        curve = []
        for step, done in enumerate(_schedule(steps, seconds)):
            rate = pace * cosine(1, done)
            descent.adam.step(penalties.added_to(descent.slope()), rate)
            if step % SHRINK_EVERY == 0:
                refuse_divergence(network.weights[:, -1])  # a threshold, before the penalties can hide it
                penalties.shrink(SHRINK_EVERY * rate)
            if step % (1 + steps // CURVE_POINTS) == 0:
                curve.append((done, descent.cost() if len(seen) == 1 else 0))
                yield done
        self.epochs += descent.adam.steps * descent.batch * len(genes) / len(examples)
        self.curves.append(np.interp(np.linspace(0, 1, CURVE_POINTS), *np.transpose(curve)))

    def _shape(self, genome: Genome) -> Shape:
        examples = self.features.examples(genome.binned)
        return Shape(examples.encoding.size, genome.hidden, examples.outputs)

    def _first_weights(self, genome: Genome, members: int) -> Array:
        """Random for a founder. A child starts as its mother's function, grown into its own structure."""
        shape, network = self._shape(genome), genome.network
        spread = np.full(shape.inputs + 1, 0.5 / np.sqrt(len(self.features.full.facts)), np.float32)
        if genome.binned:
            spread[:-1][self.features.is_bin] *= 0.3
        if network is None:
            return newborn(shape, members, spread, self.rng).weights
        if genome.binned:
            network = self.features.with_bins(network)
        if len(network.shape.hidden) < len(shape.hidden):
            network = deepened(network)
        if network.shape != shape:
            network = summed([network, scaled(newborn(network.shape, members, spread, self.rng), 0.1)])
        if self.gentle:
            return network.weights
        # Mutating the weights wakes the neurons and inputs that the mother's penalties put out.
        return 0.8 * network.weights + 0.3 * newborn(shape, members, spread, self.rng).weights


def _structure(genome: Genome) -> tuple[tuple[int, ...], bool]:
    return genome.hidden, genome.binned


def _schedule(steps: int, seconds: float) -> Iterator[float]:
    """The share of training that is done before each step: by the count, or by the clock where that is ahead."""
    started = time.time()
    yield 0.0
    for step in range(1, steps):
        if (done := max(step / steps, (time.time() - started) / max(seconds, 1e-9))) >= 1:
            return
        yield done
