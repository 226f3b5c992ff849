"""BP by epochs, for several networks at once. Each has its own cases, its own rate and its own time to stop."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.dataset import WILDEST_WEIGHT
from nnes.training.gradient import Gradient
from nnes.training.published.patterns import Patterns
from nnes.training.published.rates import RULES
from nnes.training.published.settings import Published
from nnes.training.published.stopping import Stage, Stall

WILDEST_START = 1e3  # a first epoch that goes so far has diverged, though saturated neurons would hide that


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
        order, size = rng.permutation(len(self.patterns)), min(size, len(self.patterns))
        inputs, desired, shares = self.patterns.inputs, self.patterns.desired, self.seen / size
        for start in range(0, len(order), size):
            cases = order[start : start + size]
            yield self.gradient(len(cases))(inputs.take(cases, 1), desired.take(cases, 1), shares.take(cases, 2))


class Backpropagation:
    """Trains each member until the error goal, a stall or the last epoch, and keeps the weights of its best epoch."""

    def __init__(self, slopes: Slopes, settings: Published, rng: Generator) -> None:
        self.slopes, self.settings, self.rng = slopes, settings, rng
        self.weights = slopes.network.weights
        self.rule = RULES[settings.rate_rule](self.weights, settings)
        self.errors, self.slope = slopes.overall()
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
            self._sweep(stage)
            self.epochs += active
            active &= self._bounded(active, WILDEST_WEIGHT if epoch else WILDEST_START)
            self._review(before, active)
            active &= (self.errors > goal) & ~stalled(self.errors)

    def curve(self, member: int) -> Array:
        """The member's error before its first epoch, and after each."""
        return np.array([errors[member] for errors in self.history[: self.epochs[member] + 1]])

    def _sweep(self, stage: Stage) -> None:
        """One epoch's steps."""
        if isinstance(self.settings.batch, str):
            self.rule.step(self.slope)
            return
        for gradient in self.slopes.by_batch(self.settings.batch, self.rng):
            self.rule.step(gradient)
            if stage.is_late():  # one epoch of a long table may outlast the limit
                break

    def _bounded(self, active: Array, wildest: float) -> Array:
        bounded = abs(self.weights).max(axis=1) < wildest
        if not bounded.all():
            self.best[active & ~bounded] = self.least[active & ~bounded] = np.inf
        return bounded

    def _review(self, before: Array, active: Array) -> None:
        """Keep or undo the epoch. That of a member which has stopped is always undone."""
        errors, slope = self.slopes.overall()
        undone = self.rule.review(self.errors, errors) | ~active
        if undone.any():
            self.weights[undone], errors[undone], slope[undone] = (
                before[undone],
                self.errors[undone],
                self.slope[undone],
            )
        self.errors, self.slope = errors, slope
        self.history.append(errors)
        gained = active & (errors < self.least)
        np.copyto(self.best, self.weights, where=gained[:, None])
        np.copyto(self.least, errors, where=gained)
