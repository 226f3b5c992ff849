"""BP by epochs, for several networks at once. Each has its own cases, its own rate and its own time to stop."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from nnes.network import Array, Network
from nnes.training.gradient import Gradient
from nnes.training.lesson import WILDEST_WEIGHT, refuse_divergence
from nnes.training.published.patterns import Patterns
from nnes.training.published.rates import RULES
from nnes.training.published.settings import Published
from nnes.training.published.stopping import Clock, Stall, unhurried

WILDEST_START = 1e3  # one epoch that goes so far has lost its way, though saturated neurons would hide that


@dataclass(frozen=True, eq=False)
class Descended:
    errors: Array  # (1 + epochs, members), from before the first epoch
    epochs: Array  # (members,): how many each took


class Slopes:
    """The gradients of a network's members, each on the cases that `seen` (members, cases) marks."""

    def __init__(self, network: Network, patterns: Patterns, seen: Array) -> None:
        self.network, self.patterns = network, patterns
        self.seen = seen[:, None].astype(np.float32)
        shares = self.seen * (patterns.to_error / self.seen.sum(axis=2, keepdims=True))
        whole = patterns.inputs, patterns.desired, shares
        self.pieces = [[part[..., piece] for part in whole] for piece in patterns.pieces(network)]
        self.gradient = cache(lambda cases: Gradient(network, patterns.cost, cases))

    def overall(self) -> tuple[Array, Array]:
        """The errors (members,) and their gradient (members, size), from one pass."""
        errors, slope = np.zeros(len(self.seen)), np.zeros_like(self.network.weights)
        for inputs, desired, shares in self.pieces:
            gradient = self.gradient(inputs.shape[1])
            slope += gradient(inputs, desired, shares)
            errors += np.vecdot(self.patterns.cost.of(gradient.signals.outputs, desired), shares[:, 0])
        return errors, slope

    def by_batch(self, size: int, rng: Generator) -> Iterator[Array]:
        """The gradient of each batch's mean cost, through the cases in a new order."""
        order = rng.permutation(len(self.patterns))
        for start in range(0, len(order), size):
            cases = order[start : start + size]
            inputs, desired, seen = (each.take(cases, axis=-1) for each in self._columns)
            yield self.gradient(len(cases))(inputs, desired, seen / size if size > 1 else seen)

    @property
    def _columns(self) -> tuple[Array, Array, Array]:
        return self.patterns.inputs, self.patterns.desired, self.seen


def backpropagate(slopes: Slopes, settings: Published, rng: Generator, clock: Clock = unhurried) -> Descended:
    """Train in place, each member until the error goal, a stall or the last epoch."""
    weights, goal = slopes.network.weights, settings.error_goal or 0
    rule, stalled = RULES[settings.rate_rule](weights, settings), Stall(settings.bp_stall)
    errors, slope = slopes.overall()
    history, epochs, active = [errors], np.zeros(len(weights), int), errors > goal
    for epoch in range(settings.epochs):
        if not active.any() or not clock(done := epoch / settings.epochs):
            break
        before = weights.copy()
        if isinstance(settings.batch, str):
            rule.step(slope)
        else:
            for gradient in slopes.by_batch(min(settings.batch, len(slopes.patterns)), rng):
                rule.step(gradient)
                if not clock(done):  # an epoch of a long table may itself outlast the time limit
                    break
        refuse_divergence(weights[active], WILDEST_WEIGHT if epoch else WILDEST_START)
        new_errors, new_slope = slopes.overall()
        undone = rule.review(errors, new_errors) | ~active
        if undone.any():
            weights[undone], new_errors[undone], new_slope[undone] = before[undone], errors[undone], slope[undone]
        errors, slope = new_errors, new_slope
        history.append(errors)
        epochs += active
        active &= (errors > goal) & ~stalled(errors)
    return Descended(np.array(history), epochs)
