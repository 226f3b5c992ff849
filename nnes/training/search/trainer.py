"""Backpropagation for genomes. Those of one shape train together, as one float32 array."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network, Shape
from nnes.training.dataset import refuse_divergence
from nnes.training.descent import Descent, cosine_schedule
from nnes.training.linear import fit_least_squares
from nnes.training.search.editing import deepened, random_network, scaled, summed
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.penalties import Penalties
from nnes.training.search.plan import Plan
from nnes.training.stage import Stage

SHRINK_EVERY = 4  # steps between applications of weight decay and the group lasso; more often only costs time
LINEAR_RATE_FACTOR, LINEAR_STEPS = 5.0, 0.4  # a linear network's cost is convex, so it takes fewer and larger steps
CONVERGED_RATE_FACTOR = 0.15
CURVE_POINTS = 40


@dataclass
class Trainer:
    features: Features
    plan: Plan
    rng: Generator
    epochs: float = 0.0  # summed over all the networks trained so far
    curves: list[Array] = field(default_factory=list)  # each shape's training cost, in the last call of `train`

    def train(
        self, genomes: Sequence[Genome], seen: Array, steps: int, stage: Stage, converged: bool = False
    ) -> list[Genome]:
        """The genomes after BP, each with a member for each row of `seen` (members, cases).

        Steps are left out where the stage's deadline requires it. Weights that have `converged` already get a low
        learning rate and no noise.
        """
        trained, groups = list(genomes), _groups_of_one_shape(genomes)
        work = np.array([len(indices) * self._shape(genomes[indices[0]]).size for indices in groups], float)
        ends = work.cumsum() / work.sum()
        self.curves = []
        for indices, start, end in zip(groups, [0, *ends], ends, strict=False):
            group, part = [genomes[index] for index in indices], stage.part(start, end)
            weights = np.vstack([self._first_weights(genome, len(seen), converged) for genome in group])
            network = Network(self._shape(group[0]), weights)
            if group[0].binned or not fit_least_squares(network, self.features.plain, np.tile(seen, (len(group), 1))):
                with np.errstate(all="ignore"):  # divergence has an error of its own
                    self._descend(network, group, seen, steps, part, converged)
            refuse_divergence(weights)
            for index, own in zip(indices, np.split(weights, len(group)), strict=True):
                trained[index] = replace(genomes[index], network=Network(network.shape, own))
        return trained

    def curve(self) -> Array:
        """The mean training cost through the last call of `train`, which must have had one row in `seen`."""
        return np.mean(self.curves, axis=0)

    def _descend(
        self, network: Network, group: list[Genome], seen: Array, steps: int, stage: Stage, converged: bool
    ) -> None:
        """Train the group's network in place."""
        plan, examples, linear = self.plan, self.features.examples(group[0].binned), not network.shape.hidden
        genes = np.exp([genome.genes for genome in group], dtype=np.float32).repeat(len(seen), axis=0)
        penalties = Penalties(network, genes, self.features, group[0].binned, plan.penalty_scale)
        factor = CONVERGED_RATE_FACTOR if converged else LINEAR_RATE_FACTOR if linear else 1
        peak_rates = genes[:, -1:] * plan.learning_rate * factor
        steps = max(1, round(steps * LINEAR_STEPS)) if linear else steps
        epoch = None if plan.truth_table else self.features.oversampled
        descent = Descent(network, examples, np.tile(seen, (len(group), 1)), plan.batch, self.rng, epoch)
        curve = []
        for step, done in enumerate(_shares_done(steps, stage.seconds_left())):
            rates = peak_rates * cosine_schedule(1, done)
            descent.adam.step(penalties.added_to(descent.next_gradient()), rates)
            if step % SHRINK_EVERY == 0:
                refuse_divergence(network.weights[:, -1])  # one threshold, before decay can hide its growth
                penalties.shrink(SHRINK_EVERY * rates)
            if step % (1 + steps // CURVE_POINTS) == 0:
                curve.append((done, descent.cost() if len(seen) == 1 else 0))
                stage.report(done)
        self.epochs += descent.adam.steps * descent.batch * len(genes) / len(examples)
        self.curves.append(np.interp(np.linspace(0, 1, CURVE_POINTS), *np.transpose(curve)))

    def _shape(self, genome: Genome) -> Shape:
        examples = self.features.examples(genome.binned)
        return Shape(examples.encoding.size, genome.hidden, examples.outputs)

    def _first_weights(self, genome: Genome, members: int, converged: bool) -> Array:
        """The genome's inherited weights, grown to its own shape; or random ones, where it has none."""
        shape, network = self._shape(genome), genome.network
        spread = np.full(shape.inputs + 1, 0.5 / np.sqrt(len(self.features.full.facts)), np.float32)
        if genome.binned:
            spread[:-1][self.features.is_bin] *= 0.3
        if network is None:
            return random_network(shape, members, spread, self.rng).weights
        if genome.binned:
            network = self.features.with_bins(network)
        if len(network.shape.hidden) < len(shape.hidden):
            network = deepened(network)
        if network.shape != shape:  # twice as wide: add as many new neurons, with little effect on the outputs
            network = summed([network, scaled(random_network(network.shape, members, spread, self.rng), 0.1)])
        if converged:
            return network.weights
        # Add noise, so that weights which the penalties set to zero can grow again.
        return 0.8 * network.weights + 0.3 * random_network(shape, members, spread, self.rng).weights


def _groups_of_one_shape(genomes: Sequence[Genome]) -> list[list[int]]:
    """The genomes' indices, grouped."""
    shapes = [(genome.hidden, genome.binned) for genome in genomes]
    return [[index for index, own in enumerate(shapes) if own == shape] for shape in sorted(set(shapes))]


def _shares_done(steps: int, seconds: float) -> Iterator[float]:
    """Before each step, the share of training that is done: of the steps, or of the time if that is larger."""
    started = time.time()
    yield 0.0
    for step in range(1, steps):
        if (done := max(step / steps, (time.time() - started) / max(seconds, 1e-9))) >= 1:
            return
        yield done
