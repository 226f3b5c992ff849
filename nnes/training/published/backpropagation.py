"""BP by epochs, for several networks at once. Each has its own cases, its own rate and its own time to stop."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.dataset import MAX_WEIGHT
from nnes.training.gradient import Gradient
from nnes.training.published.patterns import Patterns
from nnes.training.published.rates import RULES
from nnes.training.published.settings import Published
from nnes.training.published.stopping import Stall
from nnes.training.stage import Stage

MAX_FIRST_EPOCH_WEIGHT = 1e3  # lower than MAX_WEIGHT: weights that jump this far saturate the neurons, and stop growing


class Gradients:
    """The gradients of a network's members, each on the cases that `seen` (members, cases) marks."""

    def __init__(self, network: Network, patterns: Patterns, seen: Array) -> None:
        self.network, self.patterns = network, patterns
        self.seen = seen[:, None].astype(np.float32)
        shares = self.seen * (patterns.to_error / self.seen.sum(axis=2, keepdims=True))
        whole = patterns.inputs, patterns.desired, shares
        self.pieces = [[part[..., piece] for part in whole] for piece in patterns.pieces(network)]
        self.for_size = cache(lambda cases: Gradient(network, patterns.cost, cases))

    def overall(self) -> tuple[Array, Array]:
        """The errors (members,) and their gradient (members, size), from one pass."""
        errors, gradient = np.zeros(len(self.seen)), np.zeros_like(self.network.weights)
        for inputs, desired, shares in self.pieces:
            backward = self.for_size(inputs.shape[1])
            gradient += backward(inputs, desired, shares)
            errors += np.vecdot(self.patterns.cost.of(backward.signals.outputs, desired), shares[:, 0])
        return errors, gradient

    def by_batch(self, size: int, rng: Generator) -> Iterator[Array]:
        """The gradient of each batch's mean cost, through the cases in a new order."""
        order, size = rng.permutation(len(self.patterns)), min(size, len(self.patterns))
        inputs, desired, shares = self.patterns.inputs, self.patterns.desired, self.seen / size
        for start in range(0, len(order), size):
            cases = order[start : start + size]
            yield self.for_size(len(cases))(inputs.take(cases, 1), desired.take(cases, 1), shares.take(cases, 2))


class Backpropagation:
    """Trains each member until the error goal, a stall or the last epoch, and keeps the weights of its best epoch."""

    def __init__(self, gradients: Gradients, settings: Published, rng: Generator) -> None:
        self.gradients, self.settings, self.rng = gradients, settings, rng
        self.weights = gradients.network.weights
        self.rule = RULES[settings.rate_rule](self.weights, settings)
        self.errors, self.gradient = gradients.overall()
        self.history = [self.errors]
        self.best, self.least = self.weights.copy(), self.errors.copy()  # infinite for a member that diverged
        self.epochs = np.zeros(len(self.weights), int)

    def run(self, stage: Stage) -> None:
        goal, stalled = self.settings.error_goal or 0, Stall(self.settings.bp_stall)
        active = self.errors > goal
        for epoch in range(self.settings.epochs):
            if not active.any() or stage.is_late():
                break
            stage.report(epoch / self.settings.epochs)
            before = self.weights.copy()
            self._epoch(stage)
            self.epochs += active
            active &= self._bounded(active, MAX_WEIGHT if epoch else MAX_FIRST_EPOCH_WEIGHT)
            self._review(before, active)
            active &= (self.errors > goal) & ~stalled(self.errors)

    def curve(self, member: int) -> Array:
        """The member's error before its first epoch, and after each."""
        return np.array([errors[member] for errors in self.history[: self.epochs[member] + 1]])

    def _epoch(self, stage: Stage) -> None:
        if isinstance(self.settings.batch, str):
            self.rule.step(self.gradient)
            return
        for gradient in self.gradients.by_batch(self.settings.batch, self.rng):
            self.rule.step(gradient)
            if stage.is_late():  # one epoch of a long table may outlast the limit
                break

    def _bounded(self, active: Array, limit: float) -> Array:
        """(members,): those that have not diverged. An active one that has is marked with infinities."""
        bounded = abs(self.weights).max(axis=1) < limit
        if not bounded.all():
            self.best[active & ~bounded] = self.least[active & ~bounded] = np.inf
        return bounded

    def _review(self, before: Array, active: Array) -> None:
        """Keep or undo each member's epoch. It is always undone for a member that has stopped."""
        errors, gradient = self.gradients.overall()
        undone = self.rule.review(self.errors, errors) | ~active
        if undone.any():
            self.weights[undone] = before[undone]
            errors[undone], gradient[undone] = self.errors[undone], self.gradient[undone]
        self.errors, self.gradient = errors, gradient
        self.history.append(errors)
        gained = active & (errors < self.least)
        np.copyto(self.best, self.weights, where=gained[:, None])
        np.copyto(self.least, errors, where=gained)
