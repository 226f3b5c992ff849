"""Prune a merged ensemble to the neurons and inputs that its answers need."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network, PassBuffers
from nnes.training.search.editing import assemble

Cuts = tuple[Callable[[int], Network], int]  # a function from a count to the network cut to it, and the largest count


def pruned(network: Network, probes: Array, harm: Callable[[Network], float]) -> Network:
    """The fewest neurons, layer by layer, and then the fewest inputs, for which `harm` is at most 1.

    `network` has one member, and `probes` (inputs + 1, cases) are centred inputs to measure its neurons on. A pruned
    input stays in the shape, with zero weights.
    """
    depth = len(network.shape.hidden)
    for stage, layer in enumerate(reversed(range(depth)), 1):
        network = _smallest(network, _neuron_cuts(network, layer, probes), harm, stage / (depth + 1))
    return _smallest(network, _input_cuts(network, probes), harm, 1)


def inputs_read(network: Network) -> Array:
    """(inputs,): those with any weight. If none has, the first, since a network must have an input."""
    read = _input_weights(network) > 0
    read[0] |= not read.any()
    return read


def _smallest(whole: Network, cuts: Cuts, harm: Callable[[Network], float], allowed: float) -> Network:
    cut, most = cuts
    count = bisect_left(range(most + 1), True, lo=1, key=lambda count: harm(cut(count)) <= allowed)
    return cut(count) if count <= most else whole


def _neuron_cuts(network: Network, depth: int, probes: Array) -> Cuts:
    """Keep the neurons that best predict the next layer's weighted sums, and refit the next layer to them."""
    signals = PassBuffers(network, probes.shape[1])
    network.forward(probes, signals)
    activity, above = signals.hidden[depth][0], network.layers[depth + 1][0].astype(float)
    means = activity.mean(axis=1, dtype=float)
    spread = activity - means[:, None]
    order, factor = _forward_selection(spread @ spread.T / probes.shape[1], above[:, :-1])

    def cut(count: int) -> Network:
        kept, basis = order[:count], factor[:count]
        weights = np.linalg.solve(basis[:, kept], basis @ above[:, :-1].T).T
        threshold = above[:, -1] + above[:, :-1] @ means - weights @ means[kept]
        layers = list(network.layers)
        layers[depth : depth + 2] = layers[depth][:, kept], np.column_stack([weights, threshold])[None]
        return assemble(layers, len(network.shape.hidden))

    return cut, len(order)


def _forward_selection(covariance: Array, weights: Array) -> tuple[list[int], Array]:
    """Order the neurons by the further variance of the weighted sums that each explains: a pivoted Cholesky factor."""
    residual, unexplained = covariance.diagonal().copy(), weights @ covariance
    floor = 1e-4 * residual + 1e-10  # a near copy of earlier neurons would need huge weights
    order: list[int] = []
    factor = np.empty_like(covariance)
    while (useful := residual > floor).any():
        gains = np.einsum("ou,ou->u", unexplained, unexplained) / np.maximum(residual, floor)
        best, done = int(np.argmax(np.where(useful, gains, -1))), factor[: len(order)]
        row = factor[len(order)] = (covariance[best] - done[:, best] @ done) / np.sqrt(residual[best])
        unexplained -= np.outer(weights @ row, row)
        residual -= row * row
        order.append(best)
    return order, factor


def _input_cuts(network: Network, probes: Array) -> Cuts:
    """Keep the inputs with the most weight. Inputs are centred, so dropping one replaces it with its mean."""
    # The floor on the deviation protects a rare category, whose input may be constant among the probes.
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
