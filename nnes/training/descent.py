"""Mini-batch backpropagation for a whole population, in which each member may see different cases."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.adam import Adam
from nnes.training.examples import Examples
from nnes.training.gradient import Gradient

DROPOUT = 0.15  # the share of the inputs that is hidden in each step
DECAY_SHARE = 0.6  # of the steps
MASKS = 4  # batches' worth of dropout masks, drawn once and reused at random offsets


def batches(cases: int, size: int, rng: Generator) -> Iterator[Array]:
    """Endless batches of one size, through the cases in a new order each time."""
    while True:
        order = rng.permutation(cases)
        for start in range(0, cases - size + 1, size):
            yield order[start : start + size]


def scheduled(rate: float, done: float) -> float:
    """The learning rate when the share `done` of training is over: a warm-up, a plateau at `rate`, then a decay."""
    return rate * min(1, 0.1 + done * 20, (1 - done) / DECAY_SHARE)


def _dropout_masks(cases: int, inputs: int, rng: Generator) -> Array:
    """(cases, inputs + 1): factors with a mean of 1. Inputs are centred, so a hidden one stands at its mean."""
    masks = (rng.random((cases, inputs + 1), np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
    masks[:, -1] = 1
    return masks


class Descent:
    """All members share each batch, so that a layer is one matrix product. A member's held-out cases get no weight."""

    def __init__(
        self,
        network: Network,
        examples: Examples,
        seen: Array,
        batch: int,
        rng: Generator,
        epoch: Array | None = None,
        dropout: bool = False,
        robust: bool = False,
    ) -> None:
        """`seen` (members, cases) marks the cases that each member trains on. `epoch` lists an epoch's cases.

        With `robust`, value outputs follow the Huber loss.
        """
        self.examples, self.batch = examples, min(batch, len(examples))
        self.seen = seen[:, None]
        self.share = (1 / self.batch / seen.mean(axis=1)).astype(np.float32)[:, None, None]
        epoch = np.arange(len(examples)) if epoch is None else epoch
        self.batches = map(epoch.take, batches(len(epoch), self.batch, rng))
        self.gradient = Gradient(network, examples.cost, self.batch, examples.value_outputs if robust else ())
        self.rng, self._masks = rng, _dropout_masks(MASKS * self.batch, network.shape.inputs, rng) if dropout else None
        self.adam = Adam(network.weights)

    def next_gradient(self) -> Array:
        """The gradient (members, size) of each member's mean cost on the next batch."""
        cases = next(self.batches)
        inputs, self._desired = self.examples.take(cases)
        if self._masks is not None:
            start = self.rng.integers(len(self._masks) - self.batch)
            inputs *= self._masks[start : start + self.batch].T
        self._shares = self.seen.take(cases, axis=2) * self.share
        return self.gradient(inputs, self._desired, self._shares)

    def squared_error(self) -> Array:
        """(members, 1): each one's mean squared error on its own cases of the last batch, over all the outputs."""
        errors = self.gradient.signals.outputs - self._desired
        return (errors * errors * self._shares).sum(axis=2).mean(axis=1, keepdims=True)

    def cost(self) -> float:
        """The members' mean cost on their own cases of the last batch."""
        costs = self.examples.cost.of(self.gradient.signals.outputs, self._desired)
        return float((costs * self._shares[:, 0]).sum(axis=1).mean())
