"""Cut a merged committee down to the neurons and inputs that its answers need."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nnes.network import Array, Network, Signals
from nnes.training.examples import Examples
from nnes.training.search.committee import brier
from nnes.training.search.surgery import assemble

TOLERANCE = 0.004  # the squared change in beliefs that pruning may cause, as a share of the held-out squared error
LARGEST_CHANGE = 0.15  # in any probe's belief, so that a rare class is not averaged away
MIXING = 0.25  # of the facts of half the probes come from other cases


def pruned(network: Network, examples: Examples, error: float, rng: Generator) -> tuple[Network, Array]:
    """The smaller network, and the inputs (inputs,) that it keeps. `network` has one member, and centred inputs."""
    count = int(np.clip(12 * max(network.shape.hidden, default=0), 600, 4000))
    fitting, checking = (_probes(examples, count, rng) for _ in range(2))
    beliefs = examples.cost.beliefs(network.forward(checking)[0])
    depth = len(network.shape.hidden)

    def faithful(smaller: Network, stage: int) -> bool:
        outputs = smaller.forward(checking)[0]
        return bool(
            brier(examples.cost, outputs, beliefs) <= TOLERANCE * error * stage / (depth + 1)
            and abs(examples.cost.slope(outputs, beliefs)).max() <= LARGEST_CHANGE
        )

    for stage, layer in enumerate(reversed(range(depth)), 1):
        network = _smallest(network, *_neuron_cuts(network, layer, fitting), lambda cut, at=stage: faithful(cut, at))
    network = _smallest(network, *_input_cuts(network, fitting), lambda cut: faithful(cut, depth + 1))
    kept = _input_weights(network) > 0
    kept[0] |= not kept.any()  # a network needs an input, even to ignore
    layers = list(network.layers)
    for index in network.shape.readers:
        layers[index] = layers[index][..., np.append(kept, True)]
    return assemble(layers, depth), kept


Cuts = tuple[Callable[[int], Network], int]  # the network with so many parts left, and the most that can be


def _smallest(whole: Network, cut: Callable[[int], Network], most: int, good: Callable[..., bool]) -> Network:
    count = bisect_left(range(most + 1), True, lo=1, key=lambda count: good(cut(count)))
    return cut(count) if count <= most else whole


def _probes(examples: Examples, count: int, rng: Generator) -> Array:
    """Inputs (inputs + 1, count) of real cases, rare classes as often as common ones, and of mixtures of cases."""
    chances = np.ones(len(examples))
    for target, truth in zip(examples.targets, examples.truth, strict=True):
        if target.labels:
            chances += len(truth) / target.width / np.bincount(truth.astype(int))[truth.astype(int)]
    facts = examples.facts[:, rng.choice(len(examples), count, p=chances / chances.sum())]
    mixed = rng.random(facts.shape) < MIXING * (np.arange(count) % 2)
    return examples.centred(np.where(mixed, rng.permuted(facts, axis=1), facts))


def _neuron_cuts(network: Network, depth: int, probes: Array) -> Cuts:
    """Keep the neurons of a layer from which the next layer's sums are best rebuilt, and refit that layer to them."""
    signals = Signals(network, probes.shape[1])
    network.forward(probes, signals)
    activity, above = signals.hidden[depth][0], network.layers[depth + 1][0].astype(float)
    means = activity.mean(axis=1, dtype=float)
    spread = activity - means[:, None]
    order, factor = _most_telling(spread @ spread.T / probes.shape[1], above[:, :-1])

    def cut(count: int) -> Network:
        kept, basis = order[:count], factor[:count]
        weights = np.linalg.solve(basis[:, kept], basis @ above[:, :-1].T).T
        threshold = above[:, -1] + above[:, :-1] @ means - weights @ means[kept]
        layers = list(network.layers)
        layers[depth : depth + 2] = layers[depth][:, kept], np.column_stack([weights, threshold])[None]
        return assemble(layers, len(network.shape.hidden))

    return cut, len(order)


def _most_telling(covariance: Array, weights: Array) -> tuple[list[int], Array]:
    """Order neurons by how much of the weighted sums each explains beyond those before it (a pivoted Cholesky factor)."""
    left, unexplained = covariance.diagonal().copy(), weights @ covariance
    floor = 1e-4 * left + 1e-10  # a near copy of earlier neurons would need huge weights
    order: list[int] = []
    factor = np.empty_like(covariance)
    while (useful := left > floor).any():
        gains = np.einsum("ou,ou->u", unexplained, unexplained) / np.maximum(left, floor)
        best, done = int(np.argmax(np.where(useful, gains, -1))), factor[: len(order)]
        row = factor[len(order)] = (covariance[best] - done[:, best] @ done) / np.sqrt(left[best])
        unexplained -= np.outer(weights @ row, row)
        left -= row * row
        order.append(best)
    return order, factor


def _input_cuts(network: Network, probes: Array) -> Cuts:
    """Keep the inputs with the most weight. The others are centred, so leaving one out puts its mean in its place."""
    # A flag that no probe raises still counts in full.
    order = np.argsort(-_input_weights(network) * np.maximum(probes[:-1].std(axis=1), 0.3), kind="stable")

    def cut(count: int) -> Network:
        smaller = Network(network.shape, network.weights.copy())
        for index in network.shape.readers:
            smaller.layers[index][..., order[count:]] = 0
        return smaller

    return cut, len(order)


def _input_weights(network: Network) -> Array:
    """(inputs,): roughly how far each input can move the outputs."""
    depth, squares = len(network.shape.hidden), [layer[0, :, :-1].astype(float) ** 2 for layer in network.layers]
    reach = squares[depth].sum(axis=0)
    for square in reversed(squares[:depth]):
        reach = reach @ square
    return np.sqrt(reach + sum(square.sum(axis=0) for square in squares[depth + 1 :]))
