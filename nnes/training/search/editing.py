"""Network editing: building ReLU networks from others, to grow genomes and to merge an ensemble."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network, Shape


def assemble(layers: Sequence[Array], depth: int) -> Network:
    """From `depth` hidden layers, the output layer and perhaps a shortcut, each (members, neurons, weights)."""
    hidden = tuple(layer.shape[1] for layer in layers[:depth])
    shape = Shape(layers[0].shape[2] - 1, hidden, layers[depth].shape[1], shortcut=len(layers) > depth + 1)
    return Network(shape, np.hstack([layer.reshape(len(layer), -1) for layer in layers], dtype=np.float32))


def random_network(shape: Shape, members: int, spread: Array, rng: Generator) -> Network:
    """Random weights. `spread` (inputs + 1,) scales those of the first layer; a linear network starts from zero."""
    network = Network(shape, rng.standard_normal((members, shape.size), np.float32))
    network.layers[0] *= spread if shape.hidden else 0
    for layer in network.layers[1:]:
        layer /= np.sqrt(layer.shape[2])
    if shape.shortcut:
        network.layers[-1][:] = 0
    return network


def with_inputs(network: Network, old: Array, new: Array) -> Network:
    """With the inputs that `new` marks among all, in place of those that `old` marks. It ignores any that it gains."""
    layers = list(network.layers)
    for index in network.shape.readers:
        layers[index] = np.zeros((*layers[index].shape[:2], new.sum() + 1), np.float32)
        layers[index][..., np.append(old[new], True)] = network.layers[index][..., np.append(new[old], True)]
    return assemble(layers, len(network.shape.hidden))


def keeping_inputs(network: Network, kept: Array) -> Network:
    """Without the inputs that `kept` (inputs,) leaves out, as if they were zero."""
    return with_inputs(network, np.ones_like(kept), kept)


def deepened(network: Network) -> Network:
    """The same function with one more hidden layer: an identity, since relu(relu(x)) = relu(x)."""
    depth, units = len(network.shape.hidden), network.shape.hidden[-1]
    passing = np.broadcast_to(np.eye(units, units + 1), (len(network.weights), units, units + 1))
    return assemble([*network.layers[:depth], passing, *network.layers[depth:]], depth + 1)


def scaled(network: Network, factors: Array | float) -> Network:
    """The outputs multiplied by `factors` (outputs, 1)."""
    depth = len(network.shape.hidden)
    return assemble([*network.layers[:depth], *(layer * factors for layer in network.layers[depth:])], depth)


def summed(networks: Sequence[Network]) -> Network:
    """One network that gives the sum of these. Hidden layers are concatenated; linear networks become a shortcut."""
    depth = max(len(network.shape.hidden) for network in networks)
    linear = [each.layers[-1] for each in networks if each.shape.shortcut or not each.shape.hidden]
    shortcut = [np.sum(linear, axis=0)] if linear else []
    if not depth:
        return assemble(shortcut, 0)
    layered = [_to_depth(each, depth).layers[: depth + 1] for each in networks if each.shape.hidden]
    first, *middle, last = zip(*layered, strict=True)
    output = _diagonal(last).reshape(len(last[0]), len(last), last[0].shape[1], -1).sum(axis=1)
    return assemble([np.concatenate(first, axis=1), *map(_diagonal, middle), output, *shortcut], depth)


def _to_depth(network: Network, depth: int) -> Network:
    return network if len(network.shape.hidden) == depth else _to_depth(deepened(network), depth)


def _diagonal(layers: Sequence[Array]) -> Array:
    """One block-diagonal layer, in which each of these reads only its own part of the layer below."""
    rows, columns = (sum(layer.shape[axis] - (axis == 2) for layer in layers) for axis in (1, 2))
    joined = np.zeros((len(layers[0]), rows, columns + 1), np.float32)
    row = column = 0
    for layer in layers:
        _, units, fed = layer.shape
        joined[:, row : row + units, column : column + fed - 1] = layer[..., :-1]
        joined[:, row : row + units, -1] = layer[..., -1]
        row, column = row + units, column + fed - 1
    return joined
