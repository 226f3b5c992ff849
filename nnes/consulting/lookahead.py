"""How a half-known case may turn out: whether more facts would change its answer, and which fact would tell most."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.answers import Inference
from nnes.model.outputs import Verdicts

FUTURES = 1024
FUTURES_IF_SKIPPED, DRAWS_IF_SKIPPED = 256, 32  # each future then needs an average of its own
MOST_SIGNALS = 6
NEGLIGIBLE = 0.5  # of a value's margin: a smaller move leaves the answer much as it was


@dataclass(frozen=True, eq=False)
class Lookahead:
    answer: Inference
    skipped: Array  # bool (attributes,): facts that will stay unknown

    @cached_property
    def open(self) -> Array:
        """(attributes,): the facts that could still be found out, and that the network reads."""
        return np.isnan(self.answer.facts[:, 0]) & self.answer.expert.encoding.used & ~self.skipped

    @cached_property
    def futures(self) -> tuple[Array, list[Verdicts]]:
        """Facts (attributes, futures) as they may stand once every open one is known, and the verdicts on them."""
        expert, facts = self.answer.expert, self.answer.facts
        if not self.skipped.any():
            futures = expert.background.draw(facts, FUTURES)[:, 0]
            return futures, expert.judge(futures)
        futures = expert.background.draw(facts, FUTURES_IF_SKIPPED)[:, 0]
        futures[self.skipped] = np.nan
        return futures, expert.judge(futures, DRAWS_IF_SKIPPED)

    @cached_property
    def risk(self) -> float:
        """The chance that the open facts would change the answer."""
        if not self.open.any():
            return 0.0
        changes = [_differs(now, later) for now, later in zip(self.answer.verdicts, self.futures[1], strict=True)]
        return float(np.any(changes, axis=0).mean())

    @cached_property
    def gains(self) -> Array:
        """(attributes,): the share of the variance among the futures' beliefs that each fact would remove."""
        futures, verdicts = self.futures
        bins = self.answer.expert.background.bins
        signals = np.vstack([each.beliefs[each.target.width == 2 :] for each in verdicts])  # one of two says it all
        signals = signals[np.argsort(-signals.var(axis=1))[:MOST_SIGNALS]]
        found = bins.find(futures)[self.open[bins.read]]
        cases, explained = np.bincount(found.ravel(), minlength=len(bins)), np.zeros(len(bins))
        for signal in signals - signals.mean(axis=1, keepdims=True):
            sums = np.bincount(found.ravel(), np.tile(signal, len(found)), len(bins))
            explained += sums * sums / cases.clip(1) - signal.var() * (cases > 0)  # less what chance alone explains
        gains = np.zeros(len(futures))
        gains[bins.read] = np.add.reduceat(explained, bins.starts[bins.read])
        return gains / (signals.var(axis=1).sum() * signals.shape[1] or 1)

    def most_telling(self, costs: Array | float = 1.0) -> int:
        """The position of the open fact that gains most for its cost."""
        worth = (self.gains.clip(0) + 1e-4) / costs  # where none tells anything alone, the cheapest
        return int(np.where(self.open, worth, -1).argmax())


def _differs(now: Verdicts, later: Verdicts) -> Array:
    if now.target.is_number:
        return abs(later.values - now.values) > NEGLIGIBLE * now.target.margin
    return later.codes != now.codes
