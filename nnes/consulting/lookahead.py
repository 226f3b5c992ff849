"""Value of information, by Monte Carlo: whether more facts would change an answer, and which is most informative."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.consulting.goals import Goals
from nnes.model.background.distribution import FEWEST_DRAWS
from nnes.model.columns import Attribute
from nnes.model.inference import Inference
from nnes.model.kinds.compound import Compound, column_of
from nnes.model.outputs import Verdicts
from nnes.model.rare_events import RareEvent

SAMPLES = 1024
SAMPLES_IF_SKIPPED, DRAWS_IF_SKIPPED = 256, 32  # fewer, since each sample is itself averaged over the skipped facts
MOST_OUTPUTS = 6  # only the outputs that vary most are used to rank the questions
NEGLIGIBLE = 0.5  # a value has not changed if it moves by less than this share of half its interval
ODDS_FACTOR = 1.5  # a rare event's risk has changed if its odds move by this factor,
USUAL_SHARE = 0.5  # and it moves by this share of the usual risk
LEAST_COST = 1e-6


@dataclass(frozen=True, eq=False)
class Lookahead:
    answer: Inference
    skipped: tuple[int, ...] = ()  # the features that will stay unknown
    told: tuple[str, ...] = ()  # the names of what has been replied to

    @cached_property
    def subjects(self) -> list[Attribute]:
        """What to ask for, so as to learn each feature."""
        return self.answer.expert.layout.subjects(self.answer.facts, self.told)

    @cached_property
    def open(self) -> Array:
        """(attributes,): the facts that could still be found out, and that the answer is averaged over."""
        askable = np.isnan(self.answer.facts[:, 0]) & self.answer.expert.averaged
        askable &= self.answer.expert.layout.having("askable") | [isinstance(each, Compound) for each in self.subjects]
        askable[self._unasked] = False
        return askable

    @cached_property
    def costs(self) -> Array:
        """(features,): of finding each fact out."""
        expert = self.answer.expert
        return np.array([expert.words(column_of(each).name).cost for each in expert.features]).clip(LEAST_COST)

    @cached_property
    def goals(self) -> Goals | None:
        """None for an expert with no rules."""
        return Goals(self.answer.trace, self.skipped, self.costs) if self.answer.trace else None

    @cached_property
    def for_rules(self) -> int | None:
        """The feature that the open rules need most."""
        return self.goals.best() if self.goals else None

    def subject(self, index: int) -> Attribute:
        """What to ask for now, so as to learn a feature. Its ask_if may put another question first."""
        return self.subjects[self.goals.first(index) if self.goals else index]

    def most_helpful(self) -> str | None:
        """What an open rule needs, or else the most informative fact. None if none is likely to change the answer."""
        if self.for_rules is not None:
            return self.subject(self.for_rules).name
        return self.subject(self.most_informative()).name if self.risk else None

    @cached_property
    def _unasked(self) -> list[int]:
        """The facts that the user cannot give, and those whose questions make no sense."""
        return [*self.skipped, *(self.answer.trace.senseless if self.answer.trace else ())]

    @cached_property
    def samples(self) -> tuple[Array, list[Verdicts]]:
        """Facts (attributes, samples) with every open one drawn from the background, and the verdicts on them."""
        expert, facts = self.answer.expert, self.answer.facts
        samples = expert.background.draw(facts, SAMPLES_IF_SKIPPED if self._unasked else SAMPLES)[:, 0]
        samples[self._unasked] = np.nan
        return samples, expert.judge(samples, FEWEST_DRAWS if expert.written else DRAWS_IF_SKIPPED)  # rules cost more

    @cached_property
    def risk(self) -> float:
        """The chance that the open facts would change the answer."""
        if not self.open.any() or (self.answer.trace and self.answer.trace.is_final):
            return 0.0
        events, pairs = self.answer.expert.rare_events, zip(self.answer.verdicts, self.samples[1], strict=True)
        changes = [_differs(now, later, events.get(now.target.name)) for now, later in pairs]
        return float(np.any(changes, axis=0).mean())

    @cached_property
    def gains(self) -> Array:
        """(attributes,): the share of the variance of the samples' beliefs that each fact explains."""
        samples, verdicts = self.samples
        bins = self.answer.expert.background.bins
        outputs = np.vstack([each.beliefs[each.target.width == 2 :] for each in verdicts])  # two classes need one row
        outputs = outputs[np.argsort(-outputs.var(axis=1))[:MOST_OUTPUTS]]
        found = bins.find(samples)[self.open[bins.read]]
        cases, explained = np.bincount(found.ravel(), minlength=len(bins)), np.zeros(len(bins))
        for output in outputs - outputs.mean(axis=1, keepdims=True):
            sums = np.bincount(found.ravel(), np.tile(output, len(found)), len(bins))
            explained += sums * sums / cases.clip(1) - output.var() * (cases > 0)  # less the bias of sampling
        gains = np.zeros(len(samples))
        gains[bins.read] = np.add.reduceat(explained, bins.starts[bins.read])
        return gains / (outputs.var(axis=1).sum() * outputs.shape[1] or 1)

    def most_informative(self, costs: Array | float = 1.0) -> int:
        """The index of the open feature with the highest gain for its cost. One question may give several."""
        gains, layout = self.gains.clip(0), self.answer.expert.layout
        for column in layout.compounds:
            if self.subjects[(rows := layout.rows(column)).start] is column:
                gains[rows] = gains[rows].sum()
        worth = (gains + 1e-4) / costs  # if every gain is 0, the cheapest wins
        return int(np.where(self.open, worth, -1).argmax())


def _differs(now: Verdicts, later: Verdicts, event: RareEvent | None) -> Array:
    return (later.answered != now.answered) | (now.answered & _answer_differs(now, later, event))


def _answer_differs(now: Verdicts, later: Verdicts, event: RareEvent | None) -> Array:
    if now.intervals is not None:
        return abs(later.values - now.values) > NEGLIGIBLE * _half_width(now)
    if event is None:
        return later.codes != now.codes
    return (later.codes != now.codes) | _risk_differs(event.risks(now), event.risks(later), event.usual)


def _half_width(now: Verdicts) -> float:
    """Of the network's own interval, without the widening for unknown facts."""
    intervals = Verdicts(now.target, now.beliefs).intervals
    assert intervals is not None
    return float(np.ptp(intervals)) / 2


def _risk_differs(now: Array, later: Array, usual: float) -> Array:
    """The class of a rare event hardly ever changes, so its risk must settle too."""
    low, high = np.minimum(now, later), np.maximum(now, later)
    return (high * (1 - low) > ODDS_FACTOR * low * (1 - high)) & (high - low > USUAL_SHARE * usual)
