"""Costs, and the one gradient that every kind of backpropagation follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from nnes.arrays import Array
from nnes.model.network import ACTIVATIONS, Network, PassBuffers, softmax

HUBER = 2.0  # mean absolute errors, beyond which an error of a robust output counts as no larger


class Cost(Protocol):
    """Both methods take outputs (members, outputs, cases) and the desired ones (outputs, cases)."""

    def of(self, outputs: Array, desired: Array) -> Array:
        """(members, cases)."""

    def derivative(self, outputs: Array, desired: Array) -> Array:
        """The cost's derivative by each output, in a new array."""


@dataclass(frozen=True)
class Power:
    """The Lp cost, |error|^p / p. With p = 2 it is half the sum of squared errors."""

    p: float = 2.0

    def of(self, outputs: Array, desired: Array) -> Array:
        return (abs(outputs - desired) ** self.p).sum(axis=-2) / self.p

    def derivative(self, outputs: Array, desired: Array) -> Array:
        error = outputs - desired
        return error if self.p == 2 else np.sign(error) * abs(error) ** (self.p - 1)


@dataclass(frozen=True)
class Likelihood:
    """Cross-entropy of a softmax over each span of class outputs, and half the squared error of the other outputs."""

    classes: tuple[slice, ...]

    def beliefs(self, outputs: Array) -> Array:
        """Probabilities for the class outputs, and the other outputs as they are."""
        beliefs = outputs.copy()
        for span in self.classes:
            softmax(beliefs[..., span, :])
        return beliefs

    def of(self, outputs: Array, desired: Array) -> Array:
        beliefs = self.beliefs(outputs)
        costs = (beliefs - desired) ** 2 / 2
        for span in self.classes:
            costs[..., span, :] = -desired[span] * np.log(np.maximum(beliefs[..., span, :], 1e-30))
        return costs.sum(axis=-2)

    def derivative(self, outputs: Array, desired: Array) -> Array:
        error = self.beliefs(outputs)
        error -= desired
        return error

    def brier(self, outputs: Array, desired: Array) -> Array:
        """The Brier score, or mean squared error of the beliefs, for outputs (..., outputs, cases)."""
        errors = self.derivative(outputs, desired)
        return np.einsum("...oc,...oc->...", errors, errors) / desired.shape[1]


class Gradient:
    """Backpropagation for every member of a network at once. Each call overwrites the last one's result."""

    def __init__(self, network: Network, cost: Cost, cases: int, robust: Sequence[int] = ()) -> None:
        """`robust` lists the outputs whose largest errors are clipped, as in the Huber loss."""
        self.network, self.cost, self.robust = network, cost, robust
        self.signals = PassBuffers(network, cases)  # after a call, `signals.outputs` holds that pass's outputs
        self._flat = np.empty_like(network.weights)
        self._layers = network.shape.split(self._flat)
        self._deltas = [np.empty(hidden.shape, hidden.dtype) for hidden in self.signals.hidden]

    def __call__(self, inputs: Array, desired: Array, shares: Array | float = 1.0) -> Array:
        """The gradient (members, size) of the cases' summed cost, each weighted by `shares` (members, 1, cases)."""
        shape, signals = self.network.shape, self.signals
        # A batch comes case by case, which suits the backward products. The forward ones are twice as quick on a copy.
        outputs = self.network.forward(np.ascontiguousarray(inputs), signals)
        delta = self.cost.derivative(outputs, desired)
        delta *= shares
        for output in self.robust:
            _clip_outliers(delta[:, output])
        if shape.output_activation != "identity":
            delta *= ACTIVATIONS[shape.output_activation].slope(outputs)
        if shape.shortcut:
            np.matmul(delta, inputs.mT, out=self._layers[-1])
        for depth in reversed(range(len(shape.hidden))):
            np.matmul(delta, signals.feeds[depth].mT, out=self._layers[depth + 1])
            pass_back = np.multiply if delta.shape[1] == 1 else np.matmul  # the same, but matmul is slow on one row
            delta = pass_back(self.network.layers[depth + 1][..., :-1].mT, delta, out=self._deltas[depth])
            delta *= ACTIVATIONS[shape.activation].slope(signals.hidden[depth])
        np.matmul(delta, inputs.mT, out=self._layers[0])
        return self._flat


def _clip_outliers(errors: Array) -> None:
    """In place, on (members, cases). A member's held-out cases are zero here, and do not count."""
    limit = HUBER * abs(errors).sum(axis=1, keepdims=True) / ((errors != 0).sum(axis=1, keepdims=True) + 1)
    errors.clip(-limit, limit, out=errors)
