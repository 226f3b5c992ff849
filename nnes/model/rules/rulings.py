"""What the rules that fire do to one target's beliefs. An open rule does nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import LARGEST
from nnes.model.outputs import Verdicts
from nnes.model.rules.circuit import TRUE, Circuit, Evaluation
from nnes.model.rules.conclusions import Bound, Class
from nnes.model.targets import Target

LEAST_BELIEF = 1e-30  # of a class that the rules allow, so that it wins once all the others are ruled out
NEGLIGIBLE = 1e-20  # a belief that is still this small is reported as 0
CONFLICT_WEIGHT = 1e-6  # of a case on which rules conflict, so that it hardly counts in a mean over unknown facts


@dataclass(frozen=True, eq=False)
class ClassRuling:
    allowed: Array  # bool (classes, cases); none where rules conflict
    shares: Array  # (classes, cases): what the rules with a chance give to each

    def apply(self, beliefs: Array, target: Target) -> Array:
        """The network's beliefs (classes, cases) within the rules."""
        rest = (1 - self.shares.sum(axis=0)).clip(0)
        return np.where(self.consistent, self.shares + rest * self.restrict(beliefs, target), CONFLICT_WEIGHT * beliefs)

    def restrict(self, beliefs: Array, target: Target) -> Array:
        """Beliefs that sum to 1 over the allowed classes."""
        kept = np.maximum(beliefs, LEAST_BELIEF) * self.allowed
        return kept / kept.sum(axis=0).clip(LEAST_BELIEF)

    @cached_property
    def consistent(self) -> Array:
        return np.logical_or.reduce(self.allowed)

    @cached_property
    def certain(self) -> Array:
        return np.count_nonzero(self.allowed, axis=0) == 1

    @property
    def decisive(self) -> Array:
        """(cases,): whether the rules give an answer with no network's help."""
        return self.certain | self.shares.any(axis=0)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([each.allowed for each in parts]), np.hstack([each.shares for each in parts]))


@dataclass(frozen=True, eq=False)
class ValueRuling:
    low: Array  # (cases,); infinite where there is no bound
    high: Array  # below `low` where rules conflict

    def apply(self, beliefs: Array, target: Target) -> Array:
        low, high = ((each - target.centre) / target.scale for each in (self.low, self.high))
        return np.where(self.consistent, np.minimum(np.maximum(beliefs, low), high), beliefs)

    restrict = apply

    @cached_property
    def consistent(self) -> Array:
        return self.low <= self.high

    @cached_property
    def certain(self) -> Array:
        return self.low == self.high

    @property
    def decisive(self) -> Array:
        return self.certain

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([each.low for each in parts]), np.hstack([each.high for each in parts]))


Ruling = ClassRuling | ValueRuling


class TargetRules:
    """One target's rules, laid out so that a few array operations apply them all."""

    def __init__(self, circuit: Circuit, target: Target) -> None:
        self.target, self.rules = target, circuit.book.about(target)
        self.rows = [circuit.rows[rule.condition] for rule in self.rules]
        read = circuit.book.upstream([target.name])
        self.contradictions = {
            name: circuit.rows[test] for name, test in circuit.contradictions.items() if name in read
        }
        # (classes, rules) each: which class a rule concludes, which it rules out, and the log of the chance it leaves.
        self.concludes, self.excludes, self.log_rests = np.zeros((3, target.width, len(self.rules)))
        for place, rule in enumerate(self.rules):
            if isinstance(said := rule.conclusion, Class):
                table = self.excludes if said.excluded else self.concludes if rule.is_certain else self.log_rests
                table[said.code, place] = 1 if rule.is_certain else np.log1p(-rule.chance)

    def ruling(self, found: Evaluation) -> Ruling:
        fired = found.truth[self.rows] == TRUE
        sound = (found.truth[list(self.contradictions.values())] != TRUE).all(axis=0)
        return self._bounds(found, fired, sound) if self.target.is_number else self._classes(fired.astype(float), sound)

    def _classes(self, fired: Array, sound: Array) -> ClassRuling:
        concluded = self.concludes @ fired > 0
        rivals = np.count_nonzero(concluded, axis=0) - concluded  # how many other classes are concluded
        allowed = (rivals == 0) & (self.excludes @ fired == 0) & sound
        shares = -np.expm1(self.log_rests @ fired) * allowed
        return ClassRuling(allowed, shares / shares.sum(axis=0).clip(1))

    def _bounds(self, found: Evaluation, fired: Array, sound: Array) -> ValueRuling:
        low, high = np.where(sound, -np.inf, LARGEST), np.where(sound, np.inf, -LARGEST)
        for rule, holds in zip(self.rules, fired, strict=True):
            if isinstance(bound := rule.conclusion, Bound) and holds.any():
                limit = np.where(holds, limit_of(bound, found), np.nan)
                np.fmax(low, limit, out=low, where=bound.is_lower)
                np.fmin(high, limit, out=high, where=bound.is_upper)
        return ValueRuling(low, high)


def limit_of(bound: Bound, found: Evaluation) -> Array:
    """(cases,): the last value that a bound allows. NaN where it cannot be worked out, as on dividing by zero."""
    limit = found.compute(bound.limit)
    limit = np.where(abs(limit) <= LARGEST, limit, np.nan)
    return np.nextafter(limit, np.inf if bound.is_lower else -np.inf) if bound.test in ("<", ">") else limit


def obeys(bound: Bound, values: Array, limit: Array) -> Array:
    """(cases,). False where the limit is not known."""
    return ((values >= limit) | (not bound.is_lower)) & ((values <= limit) | (not bound.is_upper))


class RuledVerdicts(Verdicts):
    """Verdicts within the rules. A case with no answer has None for its class, and NaN for every figure."""

    def __init__(self, verdicts: Verdicts, ruling: Ruling, has_network: bool) -> None:
        target = verdicts.target
        self.ruling, self.certain = ruling, ruling.certain
        self.answered = ruling.consistent if has_network else ruling.decisive
        beliefs = ruling.restrict(verdicts.beliefs, target).astype(verdicts.beliefs.dtype)
        beliefs[abs(beliefs) < NEGLIGIBLE] = 0
        super().__init__(target, beliefs * self.answered, verdicts.variance)

    @property
    def is_answered(self) -> bool:
        return bool(self.answered[0])

    @cached_property
    def values(self) -> Array:
        values = Verdicts(self.target, self.beliefs).values
        return self._within_bounds(values) if self.target.is_number else np.where(self.answered, values, np.array(None))

    @cached_property
    def confidences(self) -> Array | None:
        confidences = Verdicts(self.target, self.beliefs).confidences
        return None if confidences is None else np.where(self.answered, confidences, np.nan)

    @cached_property
    def intervals(self) -> Array | None:
        ends = Verdicts(self.target, self.beliefs, self.variance).intervals
        return None if ends is None else self._within_bounds(ends.T).T

    def _within_bounds(self, values: Array) -> Array:
        """Beliefs have only float32's digits, and a bound must hold exactly. It also outranks the natural bounds."""
        assert isinstance(self.ruling, ValueRuling)
        return np.where(self.answered, np.minimum(np.maximum(values, self.ruling.low), self.ruling.high), np.nan)
