"""Find a small network that answers as a large one does, by pruning and distillation."""

from functools import partial

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.adam import Adam
from nnes.training.descent import batches, cosine_schedule
from nnes.training.examples import Examples
from nnes.training.gradient import Gradient
from nnes.training.search.editing import keeping_inputs
from nnes.training.search.pruning import inputs_read, pruned

# Limits on the mean squared change in beliefs, each as a share of the held-out Brier score.
LIGHT_PRUNING = 0.003
HEAVY_PRUNING = (0.15, 0.04)  # before distillation; tried in this order
DISTILLED = 0.01  # after distillation

NEGLIGIBLE = 0.0015  # a mean squared change in probabilities that distillation may leave, however low the Brier score
SMALL_ENOUGH = 2500  # weights; below that, reading the facts takes longer than the network does
LARGEST_CHANGE = 0.15  # in any one probe's belief under light pruning, so that a mean cannot hide a lost rare class
MIXING = 0.25  # the share of a mixed probe's facts that come from other cases, and the largest share of a nudge
BATCH, RATE, MOST_PROBE_INPUTS = 256, 0.005, 4_000_000


def compressed(network: Network, examples: Examples, error: float, steps: int, rng: Generator) -> tuple[Network, Array]:
    """A smaller network, and the inputs (inputs,) that it keeps. `error` is the held-out Brier score.

    Light pruning hardly changes the answers. If the network is still large, it is pruned heavily and distilled from
    the original for `steps`, and that student is kept if it answers closely enough.
    """
    count = int(np.clip(12 * max(network.shape.hidden, default=0), 600, 4000))
    fitting, checking = (_probes(examples, count, rng) for _ in range(2))
    cost = examples.cost
    beliefs = cost.beliefs(network.forward(checking)[0])

    def change(outputs: Array) -> float:
        return float(cost.brier(outputs, beliefs)) / max(error, 1e-12)

    def light_harm(cut: Network) -> float:
        outputs = cut.forward(checking)[0]
        largest = abs(cost.derivative(outputs, beliefs)).max()
        return change(outputs) / LIGHT_PRUNING if largest <= LARGEST_CHANGE else np.inf

    def heavy_harm(allowed: float, cut: Network) -> float:
        return change(cut.forward(checking)[0]) / allowed

    classes_only = all(target.labels for target in examples.targets)
    tolerance = max(DISTILLED, NEGLIGIBLE / max(error, 1e-12)) if classes_only else DISTILLED
    light = pruned(network, fitting, light_harm)
    kept = inputs_read(light)
    smallest = keeping_inputs(light, kept)
    for allowed in HEAVY_PRUNING if steps and smallest.shape.size > SMALL_ENOUGH else ():
        heavy = pruned(light, fitting, partial(heavy_harm, allowed))
        read = inputs_read(heavy)
        student = _distilled(keeping_inputs(heavy, read), read, network, examples, steps, rng)
        if change(student.forward(checking[np.append(read, True)])[0]) <= tolerance:
            return student, read
    return smallest, kept


def _distilled(
    student: Network, read: Array, teacher: Network, examples: Examples, steps: int, rng: Generator
) -> Network:
    """Train the student, which has the inputs marked in `read`, on the teacher's beliefs."""
    probes = _probes(examples, max(BATCH, min(30 * steps, MOST_PROBE_INPUTS // len(read))), rng)
    beliefs = examples.cost.beliefs(teacher.forward(probes)[0])
    inputs = np.ascontiguousarray(probes[np.append(read, True)].T)
    gradient, adam = Gradient(student, examples.cost, BATCH), Adam(student.weights)
    for step, cases in zip(range(steps), batches(len(inputs), BATCH, rng), strict=False):
        adam.step(gradient(inputs[cases].T, beliefs[:, cases], 1 / BATCH), cosine_schedule(RATE, step / steps))
    return student


def _probes(examples: Examples, count: int, rng: Generator) -> Array:
    """Inputs (inputs + 1, count) to compare networks on: sampled cases, with rare classes oversampled.

    A third are unchanged, a third take some facts from other cases, and a third have their numbers nudged.
    """
    chances = np.ones(len(examples))
    for target, truth in zip(examples.targets, examples.truth, strict=True):
        if target.labels:
            chances += len(truth) / target.width / np.bincount(truth.astype(int))[truth.astype(int)]
    facts = examples.facts[:, rng.choice(len(examples), count, p=chances / chances.sum())]
    others, kind = rng.permuted(facts, axis=1), np.arange(count) % 3  # 0 unchanged, 1 mixed, 2 nudged
    nudging = np.array([[each.is_number] for each in examples.encoding.attributes]) & (kind == 2)
    nudging &= np.isfinite(facts + others)
    mixing = ~nudging & (rng.random(facts.shape) < MIXING * np.array([0, 1, 0.4])[kind])
    facts[nudging] += (others[nudging] - facts[nudging]) * rng.uniform(-MIXING, MIXING, nudging.sum())
    return examples.centred(np.where(mixing, others, facts))
