"""Cut a merged committee down to the neurons and inputs that its answers need."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network, PassBuffers
from nnes.training.search.surgery import assemble

Cuts = tuple[Callable[[int], Network], int]  # the network with so many parts left, and the most that can be


def pruned(network: Network, probes: Array, harm: Callable[[Network], float]) -> Network:
    """The fewest neurons, layer by layer, and then the fewest inputs, that keep the harm done within 1.

    `network` has one member and centred inputs. It keeps its inputs; those that are cut have no weight.
    """
    depth = len(network.shape.hidden)
    for stage, layer in enumerate(reversed(range(depth)), 1):
        network = _smallest(network, _neuron_cuts(network, layer, probes), harm, stage / (depth + 1))
    return _smallest(network, _input_cuts(network, probes), harm, 1)


def inputs_read(network: Network) -> Array:
    """(inputs,): those with any weight, or else the first, since a network needs an input even to ignore."""
    read = _input_weights(network) > 0
    read[0] |= not read.any()
    return read


def _smallest(whole: Network, cuts: Cuts, harm: Callable[[Network], float], allowed: float) -> Network:
    cut, most = cuts
    count = bisect_left(range(most + 1), True, lo=1, key=lambda count: harm(cut(count)) <= allowed)
    return cut(count) if count <= most else whole


def _neuron_cuts(network: Network, depth: int, probes: Array) -> Cuts:
    """Keep the neurons of a layer from which the next layer's sums are best rebuilt, and refit that layer to them."""
    signals = PassBuffers(network, probes.shape[1])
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
    """Order neurons by how much of the weighted sums each adds to those before it: a pivoted Cholesky factor."""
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
