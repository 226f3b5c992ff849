"""Between equally good experts the smaller wins: find a small network that answers as a large one does."""

from functools import partial

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.adam import Adam
from nnes.training.descent import batches, cosine
from nnes.training.examples import Examples
from nnes.training.gradient import Gradient
from nnes.training.search.committee import brier
from nnes.training.search.pruning import inputs_read, pruned
from nnes.training.search.surgery import keeping_inputs

# Each is a mean squared change in beliefs, as a share of the held-out squared error.
CAREFUL, BOLD = 0.003, (0.15, 0.04)
HEALED = 0.01
UNNOTICED = 0.0015  # a mean squared change in confidences that counts as healed, however small the held-out error
SMALL_ENOUGH = 2500  # weights; below that, reading the facts takes longer than the network does
LARGEST_CHANGE = 0.15  # in any one probe's belief under careful pruning, so that a rare class is not averaged away
MIXING = 0.25  # the share of a mixed probe's facts that come from other cases; and the most that a number is nudged
BATCH, RATE, MOST_PROBE_INPUTS = 256, 0.005, 4_000_000


def shrunk(network: Network, examples: Examples, error: float, steps: int, rng: Generator) -> tuple[Network, Array]:
    """A smaller network, and the inputs (inputs,) that it keeps. `error` is the held-out Brier score.

    Careful pruning changes next to nothing. Where that leaves much, bold pruning and then `steps` of imitation may
    heal to the same answers.
    """
    count = int(np.clip(12 * max(network.shape.hidden, default=0), 600, 4000))
    fitting, checking = (_probes(examples, count, rng) for _ in range(2))
    cost = examples.cost
    beliefs = cost.beliefs(network.forward(checking)[0])

    def change(outputs: Array) -> float:
        return float(brier(cost, outputs, beliefs)) / max(error, 1e-12)

    def careful_harm(cut: Network) -> float:
        outputs = cut.forward(checking)[0]
        return change(outputs) / CAREFUL if abs(cost.slope(outputs, beliefs)).max() <= LARGEST_CHANGE else np.inf

    def bold_harm(allowed: float, cut: Network) -> float:
        return change(cut.forward(checking)[0]) / allowed

    classes_only = all(target.labels for target in examples.targets)
    healed = max(HEALED, UNNOTICED / max(error, 1e-12)) if classes_only else HEALED
    careful = pruned(network, fitting, careful_harm)
    kept = inputs_read(careful)
    smallest = keeping_inputs(careful, kept)
    for boldness in BOLD if steps and smallest.shape.size > SMALL_ENOUGH else ():
        bold = pruned(careful, fitting, partial(bold_harm, boldness))
        read = inputs_read(bold)
        pupil = _imitating(keeping_inputs(bold, read), read, network, examples, steps, rng)
        if change(pupil.forward(checking[np.append(read, True)])[0]) <= healed:
            return pupil, read
    return smallest, kept


def _imitating(
    pupil: Network, read: Array, teacher: Network, examples: Examples, steps: int, rng: Generator
) -> Network:
    """Train the pupil, which sees the inputs marked in `read`, on the teacher's beliefs."""
    probes = _probes(examples, max(BATCH, min(30 * steps, MOST_PROBE_INPUTS // len(read))), rng)
    beliefs = examples.cost.beliefs(teacher.forward(probes)[0])
    inputs = np.ascontiguousarray(probes[np.append(read, True)].T)
    gradient, adam = Gradient(pupil, examples.cost, BATCH), Adam(pupil.weights)
    for step, cases in zip(range(steps), batches(len(inputs), BATCH, rng), strict=False):
        adam.step(gradient(inputs[cases].T, beliefs[:, cases], 1 / BATCH), cosine(RATE, step / steps))
    return pupil


def _probes(examples: Examples, count: int, rng: Generator) -> Array:
    """Inputs (inputs + 1, count) of real cases, rare classes more often than they come, and of cases near them."""
    chances = np.ones(len(examples))
    for target, truth in zip(examples.targets, examples.truth, strict=True):
        if target.labels:
            chances += len(truth) / target.width / np.bincount(truth.astype(int))[truth.astype(int)]
    facts = examples.facts[:, rng.choice(len(examples), count, p=chances / chances.sum())]
    others, kind = rng.permuted(facts, axis=1), np.arange(count) % 3  # as it is, mixed, or nudged
    nudging = np.array([[each.is_number] for each in examples.encoding.attributes]) & (kind == 2)
    nudging &= np.isfinite(facts + others)
    mixing = ~nudging & (rng.random(facts.shape) < MIXING * np.array([0, 1, 0.4])[kind])
    facts[nudging] += (others[nudging] - facts[nudging]) * rng.uniform(-MIXING, MIXING, nudging.sum())
    return examples.centred(np.where(mixing, others, facts))
