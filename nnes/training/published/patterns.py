"""A dataset as the published methods see it: inputs and desired outputs, scaled to fixed ranges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Column
from nnes.model.inputs import Encoding, Ramp, one_hot
from nnes.model.network import Network, PassBuffers, Shape
from nnes.model.outputs import desired_outputs
from nnes.model.targets import Target
from nnes.training.dataset import Dataset
from nnes.training.gradient import Power
from nnes.training.published.settings import Published

PASS_SIZE = 500_000  # activations in one forward pass; a longer table is processed in pieces
GOAL_SHARES = {"class": 0.05, "value": 0.01}  # of the trivial guess's error


@dataclass(frozen=True, eq=False)
class Patterns:
    inputs: Array  # (inputs + 1, cases)
    desired: Array  # (outputs, cases)
    cost: Power

    def __len__(self) -> int:
        return self.inputs.shape[1]

    def take(self, cases: Array) -> "Patterns":
        return Patterns(self.inputs.take(cases, axis=1), self.desired.take(cases, axis=1), self.cost)

    @property
    def to_error(self) -> float:
        """The factor from a case's cost to its error, the mean of |miss|^p: with p = 2, the mean squared error."""
        return self.cost.p / len(self.desired)

    def pieces(self, network: Network) -> Iterator[slice]:
        size = max(16, PASS_SIZE // (len(network.weights) * (sum(network.shape.hidden) + network.shape.outputs)))
        return (slice(start, start + size) for start in range(0, len(self), size))

    def error_function(self, shape: Shape, members: int) -> Callable[[Array], Array]:
        """A function from a population's weights (members, size) to its errors (members,). It reuses its buffers."""
        network = Network(shape, np.empty((members, shape.size), np.float32))
        pieces = [(self.inputs[:, piece], self.desired[:, piece]) for piece in self.pieces(network)]
        buffers = cache(lambda cases: PassBuffers(network, cases))

        def errors(weights: Array) -> Array:
            network.weights[:] = weights
            total = np.zeros(members)
            for inputs, desired in pieces:
                total += self.cost.of(network.forward(inputs, buffers(inputs.shape[1])), desired).sum(axis=1)
            return np.fmin(total * (self.to_error / len(self)), 1e30)  # selection needs finite costs

        return errors


def scaling(column: Column, span: tuple[float, float]) -> tuple[float, float]:
    """The origin and the unit for which (x - origin) / unit takes the column's learned range to `span`."""
    unit = (column.high - column.low or 1) / (span[1] - span[0])
    return column.low - span[0] * unit, unit


def scaled_encoding(dataset: Dataset, settings: Published) -> Encoding:
    numbers = {
        index: scaling(each, settings.input_range) for index, each in enumerate(dataset.attributes) if each.is_number
    }
    ramps = tuple(Ramp(index, origin, 1 / unit) for index, (origin, unit) in numbers.items())
    return Encoding(dataset.attributes, ramps, one_hot(dataset.attributes))


def scaled_target(target: Target, settings: Published) -> Target:
    centre, scale = scaling(target, settings.target_range)
    return replace(target, centre=centre, scale=scale) if target.is_number else target


def patterns_of(dataset: Dataset, encoding: Encoding, targets: tuple[Target, ...], settings: Published) -> Patterns:
    inputs = np.empty((encoding.size + 1, len(dataset)), np.float32)
    size = PASS_SIZE // len(inputs) + 1
    for start in range(0, len(dataset), size):
        inputs[:, start : start + size] = encoding.encode(dataset.facts[:, start : start + size])
    return Patterns(inputs, desired_outputs(targets, dataset.truth), Power(settings.cost_power))


def default_goal(patterns: Patterns, targets: tuple[Target, ...]) -> float:
    """The error goal, as a share of the trivial guess's error.

    No fixed goal suits every table: among 200 classes, answering 0 everywhere has a mean squared error of 0.005.
    """
    trivial = [np.mean(abs(row - row.mean()) ** patterns.cost.p) for row in patterns.desired]
    shares = [GOAL_SHARES[target.task] for target in targets for _ in range(target.width)]
    return float(f"{np.dot(trivial, shares) / len(shares):.2g}")
