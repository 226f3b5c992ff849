"""Find a small network that answers as a large one does, by pruning and distillation."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.adam import Adam
from nnes.training.descent import batches, scheduled
from nnes.training.examples import Examples
from nnes.training.gradient import Gradient, Likelihood
from nnes.training.search.editing import keeping_inputs
from nnes.training.search.pruning import inputs_read, pruned
from nnes.training.stage import Stage

# Limits on the mean squared change in beliefs, each as a share of the held-out Brier score.
LIGHT_PRUNING = 0.0015
HEAVY_PRUNING = (0.035, 0.15)  # before distillation; the second is tried if the first leaves much to spare
DISTILLED = 0.01  # after distillation; half for classes, whose log loss suffers more

NEGLIGIBLE = 0.0015  # a mean squared change in probabilities that distillation may leave, however low the Brier score
SMALL_ENOUGH = 2500  # weights; below that, reading the facts takes longer than the network does
LARGEST_CHANGE = 0.15  # in any one probe's belief under light pruning, so that a mean cannot hide a lost rare class
MIXING = 0.25  # the share of a mixed probe's facts that come from other cases, and the largest share of a nudge
BATCH, RATE, MOST_PROBE_INPUTS = 256, 0.005, 4_000_000


def compressed(
    network: Network, examples: Examples, error: float, steps: int, rng: Generator, stage: Stage
) -> list[tuple[Network, Array]]:
    """Smaller networks that answer alike, smallest first, each with the inputs (inputs,) that it keeps.

    Light pruning hardly changes the answers. If the network is still large, it is pruned heavily and distilled from
    the original for `steps`. `error` is the held-out Brier score.
    """
    count = int(np.clip(12 * max(network.shape.hidden, default=0), 600, 4000))
    fitting, checking = (_probes(examples, count, rng) for _ in range(2))
    teacher = Teacher(network, examples.cost, max(error, 1e-12), checking)
    light = pruned(network, fitting, teacher.light_harm)
    kept = inputs_read(light)
    smallest = keeping_inputs(light, kept)
    if not steps or smallest.shape.size <= SMALL_ENOUGH:
        return [(smallest, kept)]
    classes_only = all(target.labels for target in examples.targets)
    tolerance = max(DISTILLED / 2, NEGLIGIBLE / teacher.error) if classes_only else DISTILLED
    probes = _probes(examples, max(BATCH, min(30 * steps, MOST_PROBE_INPUTS // len(kept))), rng)
    found, beliefs = [(smallest, kept)], teacher.believe(probes)
    for done, allowed in enumerate(HEAVY_PRUNING):
        stage.report(done / len(HEAVY_PRUNING))
        heavy = pruned(light, fitting, partial(teacher.harm, allowed))
        read = inputs_read(heavy)
        student, rows = keeping_inputs(heavy, read), np.append(read, True)
        _distil(student, teacher.cost, probes[rows], beliefs, steps, rng)
        change = teacher.change(student.forward(checking[rows])[0])
        if change <= tolerance:
            found.insert(0, (student, read))
        if change > tolerance / 2 or student.shape.size <= SMALL_ENOUGH:
            break
    return found


@dataclass(frozen=True, eq=False)
class Teacher:
    network: Network
    cost: Likelihood
    error: float
    probes: Array  # (inputs + 1, cases), on which smaller networks are compared with it

    @cached_property
    def beliefs(self) -> Array:
        return self.believe(self.probes)

    def believe(self, inputs: Array) -> Array:
        return self.cost.beliefs(self.network.forward(inputs)[0])

    def change(self, outputs: Array) -> float:
        """The mean squared change in the beliefs, as a share of the held-out Brier score."""
        return float(self.cost.brier(outputs, self.beliefs)) / self.error

    def harm(self, allowed: float, cut: Network) -> float:
        return self.change(cut.forward(self.probes)[0]) / allowed

    def light_harm(self, cut: Network) -> float:
        outputs = cut.forward(self.probes)[0]
        largest = abs(self.cost.derivative(outputs, self.beliefs)).max()
        return self.change(outputs) / LIGHT_PRUNING if largest <= LARGEST_CHANGE else np.inf


def _distil(student: Network, cost: Likelihood, probes: Array, beliefs: Array, steps: int, rng: Generator) -> None:
    """Train the student, in place, to give the teacher's beliefs."""
    inputs = np.ascontiguousarray(probes.T)
    gradient, adam = Gradient(student, cost, BATCH), Adam(student.weights)
    for step, cases in zip(range(steps), batches(len(inputs), BATCH, rng), strict=False):
        adam.step(gradient(inputs[cases].T, beliefs[:, cases], 1 / BATCH), scheduled(RATE, step / steps))


def _probes(examples: Examples, count: int, rng: Generator) -> Array:
    """Inputs (inputs + 1, count) to compare networks on: sampled cases, with rare classes oversampled.

    A third are unchanged, a third take some facts from other cases, and a third have their numbers nudged.
    """
    chances = np.ones(len(examples))
    for target, truth in zip(examples.targets, examples.truth, strict=True):
        if target.labels:
            chances += len(truth) / target.width / np.bincount(truth.astype(int))[truth.astype(int)]
    used = np.flatnonzero(examples.encoding.used)
    facts = examples.facts[np.ix_(used, rng.choice(len(examples), count, p=chances / chances.sum()))]
    others, kind = rng.permuted(facts, axis=1), np.arange(count) % 3  # 0 unchanged, 1 mixed, 2 nudged
    nudging = np.array([[each.is_number] for each in examples.encoding.attributes])[used] & (kind == 2)
    nudging &= np.isfinite(facts + others)
    mixing = ~nudging & (rng.random(facts.shape) < MIXING * np.array([0, 1, 0.4])[kind])
    facts[nudging] += (others[nudging] - facts[nudging]) * rng.uniform(-MIXING, MIXING, nudging.sum())
    probes = np.zeros((len(examples.facts), count))
    probes[used] = np.where(mixing, others, facts)
    return examples.centred(probes)
