"""Mini-batch backpropagation for a whole population, in which each member may see different cases."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.adam import Adam
from nnes.training.examples import Examples
from nnes.training.gradient import Gradient


def batches(cases: int, size: int, rng: Generator) -> Iterator[Array]:
    """Endless batches of one size, through the cases in a new order each time."""
    while True:
        order = rng.permutation(cases)
        for start in range(0, cases - size + 1, size):
            yield order[start : start + size]


def cosine_schedule(rate: float, done: float) -> float:
    """The learning rate when the share `done` of training is over: a short warm-up to `rate`, then a decay to zero."""
    return rate * min(1, 0.1 + done * 20) * (1 + float(np.cos(np.pi * done))) / 2


class Descent:
    """All members share each batch, so that a layer is one matrix product. A member's held-out cases get no weight."""

    def __init__(
        self, network: Network, examples: Examples, seen: Array, batch: int, rng: Generator, epoch: Array | None = None
    ) -> None:
        """`seen` (members, cases) marks the cases that each member trains on. `epoch` lists an epoch's cases."""
        self.examples, self.batch = examples, min(batch, len(examples))
        self.seen = seen[:, None]
        self.share = (1 / self.batch / seen.mean(axis=1)).astype(np.float32)[:, None, None]
        epoch = np.arange(len(examples)) if epoch is None else epoch
        self.batches = map(epoch.take, batches(len(epoch), self.batch, rng))
        self.gradient = Gradient(network, examples.cost, self.batch)
        self.adam = Adam(network.weights)

    def next_gradient(self) -> Array:
        """The gradient (members, size) of each member's mean cost on the next batch."""
        cases = next(self.batches)
        inputs, self._desired = self.examples.take(cases)
        return self.gradient(inputs, self._desired, self.seen.take(cases, axis=2) * self.share)

    def cost(self) -> float:
        """The mean cost of the last batch."""
        return float(self.examples.cost.of(self.gradient.signals.outputs, self._desired).mean())
