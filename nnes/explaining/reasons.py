"""Why an answer is what it is, in the user's own names and units. Each part is computed when first read."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.display import Displayed
from nnes.explaining.attributions import pushes
from nnes.explaining.counterfactuals import CounterfactualSearch
from nnes.explaining.details import details
from nnes.explaining.neighbours import Neighbours, SimilarCase
from nnes.explaining.rule_lists import agrees
from nnes.explaining.rule_search import SAMPLE_SIZE, RuleSearch, bitset, sample_facts
from nnes.explaining.thresholds import conditions_on
from nnes.model.columns import named
from nnes.model.conditions import Condition, all_hold
from nnes.model.inference import Inference
from nnes.model.kinds.compound import column_of
from nnes.model.outputs import Verdicts, by_target, spans

SMOOTHING = 0.002  # of the m-estimate; low, since precision matters more than coverage in a rule for one case
PENALTY = 0.025  # the precision that each further condition must add


@dataclass(frozen=True)
class CaseRule:
    """IF the conditions hold THEN the answer's class, or a value inside its interval."""

    conditions: tuple[Condition, ...]
    agreement: float | None  # with the network, on the real and synthetic cases that it covers
    support: int | None  # the stored cases that it covers; None where the expert has none
    precision: float | None  # the share of those whose true answer agrees

    def as_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("support", "precision", "agreement")}
        return {"if": [each.as_dict() for each in self.conditions], **figures}


@dataclass(frozen=True)
class Change:
    facts: dict[str, Any]  # the new values of those that change
    answer: Inference
    before: dict[str, Any]  # their values as they are, where known

    def as_dict(self) -> dict[str, Any]:
        return {"facts": self.facts, "value": self.answer.value, "confidence": self.answer.confidence}


@dataclass(frozen=True, eq=False)
class TargetReasons:
    """The reasons for one target. `start` and the pushes add up to a class's confidence, or to the value."""

    verdict: Verdicts
    start: float  # with no fact known
    pushes: dict[str, float]  # by known attribute, strongest first
    details: dict[str, dict[str, float]]  # a compound column's push, by word, item or part
    rule: CaseRule
    change: Change | None  # None where none was found


@dataclass(eq=False, repr=False)
class Reasons(Displayed):
    """With several targets, `start`, `pushes`, `details`, `rule` and `change` are keyed by target."""

    answer: Inference

    @cached_property
    def per_target(self) -> list[TargetReasons]:
        start, moves = pushes(self.answer)
        target_reasons = []
        for place, span in enumerate(spans(self.answer.expert.targets)):
            verdict = self.answer.verdicts[place]
            in_units = self._in_units(verdict, span.start + verdict.codes[0], start, moves)
            searched = verdict.is_answered and self.answer.expert.has_network  # both searches draw on the cases
            found = (self._rule(place), self._change(place)) if searched else (CaseRule((), None, None, None), None)
            target_reasons.append(TargetReasons(verdict, *in_units, *found))
        return target_reasons

    @property
    def start(self) -> Any:
        return self._each(lambda target_reasons: target_reasons.start)

    @property
    def pushes(self) -> Any:
        return self._each(lambda target_reasons: target_reasons.pushes)

    @property
    def details(self) -> Any:
        return self._each(lambda target_reasons: target_reasons.details)

    @property
    def rule(self) -> Any:
        return self._each(lambda target_reasons: target_reasons.rule)

    @property
    def change(self) -> Any:
        return self._each(lambda target_reasons: target_reasons.change)

    @cached_property
    def similar(self) -> list[SimilarCase] | None:
        """The most similar stored cases; None where the expert came without its cases."""
        expert = self.answer.expert
        return (
            None if expert.cases is None else Neighbours(expert).most_like(self.answer.facts, cells=self.answer.cells)
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "pushes": self.pushes,
            "details": self.details,
            "rule": self._each(lambda target_reasons: target_reasons.rule.as_dict()),
            "change": self._each(lambda target_reasons: target_reasons.change and target_reasons.change.as_dict()),
            "similar": None if self.similar is None else [asdict(case) for case in self.similar],
        }

    def _each(self, read: Callable[[TargetReasons], Any]) -> Any:
        target_reasons = {each.verdict.target.name: each for each in self.per_target}
        return by_target(self.answer.verdicts, lambda verdict: read(target_reasons[verdict.target.name]))

    def _in_units(
        self, verdict: Verdicts, output: int, start: Array, moves: Array
    ) -> tuple[float, dict[str, float], dict[str, dict[str, float]]]:
        """One output's start, pushes and details, as a confidence or a value. `moves` is (features, outputs)."""
        target, features, known = verdict.target, self.answer.expert.features, self.answer.known
        origin, scale = (target.centre, target.scale) if target.is_number else (0, 1)
        pushed: dict[str, float] = {}
        for index in np.flatnonzero(self._known):
            column = column_of(features[index]).name
            name = column if column in known else features[index].name
            pushed[name] = pushed.get(name, 0) + float(scale * moves[index, output])
        pushed = dict(sorted(pushed.items(), key=lambda pair: -abs(pair[1])))
        return float(origin + scale * start[output]), pushed, details(self.answer, moves[:, output], output, scale)

    def _rule(self, place: int) -> CaseRule:
        expert, verdict, (facts, verdicts) = self.answer.expert, self.answer.verdicts[place], self._sample
        alike = agrees(verdict, verdicts[place])
        search = RuleSearch(facts, self._true_conditions)
        conditions = search.named(search.best_rule(bitset(alike[None])[0], search.all, SMOOTHING, PENALTY)[1])
        agreement = _share(alike[all_hold(conditions, facts)])
        if expert.cases is None:
            return CaseRule(conditions, agreement, None, None)
        truth = expert.solved.truth[place, all_hold(conditions, expert.solved.facts)]
        if verdict.intervals is None:
            right = truth == verdict.codes
        else:
            right = (verdict.intervals[0, 0] <= truth) & (truth <= verdict.intervals[0, 1])
        return CaseRule(conditions, agreement, len(right), _share(right))

    def _change(self, place: int) -> Change | None:
        """A counterfactual. It sets unknown facts too, but only if changing the known ones is not enough."""
        search = partial(CounterfactualSearch, self.answer, place, self._sample[0])
        changeable = self.answer.expert.layout.having("changeable")
        made = search(self._known & changeable).smallest()
        if not made and not self._known.all():
            made = search(changeable).smallest()
        if not made:
            return None
        features = [self.answer.expert.features[index] for index in made]
        before = named(features, self.answer.facts[list(made), 0])
        return Change(named(features, made.values()), self.answer.with_facts(made), before)

    @property
    def _known(self) -> Array:
        return ~np.isnan(self.answer.facts[:, 0])

    @cached_property
    def _sample(self) -> tuple[Array, list[Verdicts]]:
        expert = self.answer.expert
        real = self.answer.facts[:, :0] if expert.cases is None else expert.solved.sample(SAMPLE_SIZE)
        facts = sample_facts(expert, real)
        return facts, expert.judge(facts)

    @cached_property
    def _true_conditions(self) -> list[Condition]:
        expert, facts = self.answer.expert, self._sample[0]
        known = expert.most_important(self._known)
        tried = (each for index in known for each in conditions_on(expert, index, facts[index]))
        return [each for each in tried if each.holds(self.answer.facts)[0]]

    def __repr__(self) -> str:
        return f"Reasons(start={self.start!r}, pushes={self.pushes!r})"


def _share(truths: Array) -> float | None:
    return float(truths.mean()) if len(truths) else None
