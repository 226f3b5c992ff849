"""The feed-forward network. Arrays only: one flat vector is both a genome and its weights.

Cases run along the last axis everywhere, and each layer's input ends in a row of ones, so a neuron's threshold is its
last weight and a layer is one product.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from nnes.arrays import Array, aligned_empty


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Array], object]  # in place
    slope: Callable[[Array], Array]  # the derivative, as a function of the activation's output


def _bipolar(x: Array) -> None:
    """(1 - e^-x) / (1 + e^-x), which is tanh(x / 2) and cannot overflow."""
    x *= 0.5
    np.tanh(x, out=x)


def _sigmoid(x: Array) -> None:
    with np.errstate(over="ignore"):  # an overflow gives 1 / inf = 0, which is right
        np.exp(np.negative(x, out=x), out=x)
    x += 1
    np.divide(1, x, out=x)


_zeros = lru_cache(maxsize=64)(np.zeros)


def _relu(x: Array) -> None:
    np.maximum(x, _zeros(x.shape[-2:], x.dtype), out=x)  # NumPy is four times slower against a plain 0


def _exponential(x: Array) -> Array:
    return np.exp(np.minimum(x, 30, out=x), out=x)  # capped, so that extreme weights still give a finite error


ACTIVATIONS = {
    "relu": Activation(_relu, lambda y: y > 0),
    "sigmoid": Activation(_sigmoid, lambda y: y * (1 - y)),
    "bipolar": Activation(_bipolar, lambda y: (1 - y * y) / 2),
    "softsign": Activation(lambda x: np.divide(x, 1 + abs(x), out=x), lambda y: (1 - abs(y)) ** 2),
    "saturating": Activation(lambda x: np.subtract(1, _exponential(-x), out=x), lambda y: 1 - y),
    "exponential": Activation(_exponential, lambda y: y),
    "identity": Activation(lambda x: None, np.ones_like),
}


def softmax(scores: Array) -> Array:
    """Scores (..., classes, cases) to probabilities, in place."""
    scores -= np.maximum.reduce(scores, -2, keepdims=True)
    np.exp(scores, out=scores)
    scores /= np.add.reduce(scores, -2, keepdims=True)
    return scores


@dataclass(frozen=True)
class Shape:
    inputs: int
    hidden: tuple[int, ...]
    outputs: int
    activation: str = "relu"
    output_activation: str = "identity"
    shortcut: bool = False  # a last layer that joins the inputs straight to the outputs

    @cached_property
    def layers(self) -> tuple[tuple[int, int], ...]:
        """(neurons, weights of each) in genome order: layer by layer, neuron by neuron, threshold last."""
        sizes = zip((*self.hidden, self.outputs), (self.inputs, *self.hidden), strict=True)
        return tuple((units, fed + 1) for units, fed in [*sizes, *[(self.outputs, self.inputs)] * self.shortcut])

    @cached_property
    def size(self) -> int:
        return sum(units * fed for units, fed in self.layers)

    @property
    def readers(self) -> tuple[int, ...]:
        """The layers that read the inputs."""
        return (0, -1) if self.shortcut else (0,)

    def split(self, flat: Array) -> list[Array]:
        """Views of (members, size), one (members, neurons, weights of each) for each layer."""
        starts = accumulate((units * fed for units, fed in self.layers), initial=0)
        return [
            flat[:, start : start + units * fed].reshape(len(flat), units, fed, copy=False)
            for start, (units, fed) in zip(starts, self.layers, strict=False)
        ]

    def __str__(self) -> str:
        return "-".join(map(str, (self.inputs, *self.hidden, self.outputs)))


class PassBuffers:
    """Preallocated activations for a fixed number of cases, so that repeated passes allocate nothing."""

    def __init__(self, network: "Network", cases: int, blocks: int = 1) -> None:
        """A single network may be given several `blocks` of that many cases, which then take the members' axis."""
        shape, members, dtype = network.shape, len(network.weights) * blocks, network.weights.dtype
        self.cases = cases
        self.feeds = [aligned_empty((members, units + 1, cases), dtype) for units in shape.hidden]
        for feed in self.feeds:
            feed[:, -1] = 1
        self.hidden = [feed[:, :-1] for feed in self.feeds]
        self.outputs = aligned_empty((members, shape.outputs, cases), dtype)


@dataclass(frozen=True, eq=False)
class Network:
    """One or more networks of the same shape: a population in training, and exactly one in an expert."""

    shape: Shape
    weights: Array  # (members, shape.size)

    @cached_property
    def layers(self) -> list[Array]:
        return self.shape.split(self.weights)

    def forward(self, inputs: Array, buffers: PassBuffers | None = None) -> Array:
        """Inputs (inputs + 1, cases) to each member's outputs (members, outputs, cases)."""
        shape, layers = self.shape, self.layers
        buffers = buffers or PassBuffers(self, inputs.shape[-1])
        activate, feed = ACTIVATIONS[shape.activation].apply, inputs
        for layer, hidden, next_feed in zip(layers, buffers.hidden, buffers.feeds, strict=False):
            activate(np.matmul(layer, feed, out=hidden))
            feed = next_feed
        outputs = np.matmul(layers[len(shape.hidden)], feed, out=buffers.outputs)
        if shape.shortcut:
            outputs += layers[-1] @ inputs
        ACTIVATIONS[shape.output_activation].apply(outputs)
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.shape, self.weights)  # a copy of `layers` would no longer be views of the weights
