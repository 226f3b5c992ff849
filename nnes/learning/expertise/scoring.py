"""Held-out scores of the rules and the network together.

The network's held-out beliefs are kept with the cases, so that new rules can be scored with no training.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.learning.cases import TypedCases
from nnes.learning.expertise.stored import known_facts
from nnes.metrics.scores import Score, score_beside, trivial_beliefs, with_r2_against
from nnes.model.blanks import blank_variance
from nnes.model.facts import read_facts
from nnes.model.outputs import Verdicts
from nnes.model.rules.rulings import RuledVerdicts
from nnes.model.targets import Target

MOST_KEPT = 50_000  # figures; a larger table is learned again when its rules change
LEAST_BELIEF = 1e-15
DECIMALS = 4


def packed(verdicts: Sequence[Verdicts], tested: Array) -> dict[str, Array]:
    """By target, (rows, tested cases): their indices, and then log probabilities, or a value's output and margin."""
    return {each.target.name: np.vstack([tested, _figures(each)]) for each in verdicts}


def worth_keeping(beliefs: Mapping[str, Array]) -> dict[str, Array]:
    fits = sum(each.size for each in beliefs.values()) <= MOST_KEPT
    return {name: each.round(DECIMALS) for name, each in beliefs.items() if fits}


def _figures(verdicts: Verdicts) -> Array:
    beliefs, target = verdicts.beliefs.astype(float), verdicts.target
    if target.is_number:
        return np.vstack([beliefs, np.full_like(beliefs, target.margin / target.scale)])
    return np.log(beliefs.clip(LEAST_BELIEF))


def _unpacked(target: Target, figures: Array) -> Verdicts:
    """The classes with no cases come last, and get no belief."""
    if target.is_number:
        return Verdicts(replace(target, margin=figures[1, 0] * target.scale), figures[:1])
    return Verdicts(target, np.pad(np.exp(figures), [(0, target.width - len(figures)), (0, 0)]))


def rescored(expert: Expert, beliefs: Mapping[str, Array]) -> Expert:
    """The expert with the scores that its present rules give. The baselines stay, as they have no rules."""
    tested = beliefs[expert.targets[0].name][0].astype(int)
    verdicts = [_unpacked(target, beliefs[target.name][1:]) for target in expert.targets]
    if expert.widens_for_blanks:
        facts = known_facts(expert)[:, tested]
        verdicts = [replace(each, variance=blank_variance(expert.features, [each.target], facts)) for each in verdicts]
    if expert.rule_engine:
        rulings = expert.rule_engine.rulings(known_facts(expert)[:, tested])
        verdicts = [
            RuledVerdicts(replace(each, beliefs=ruling.apply(each.beliefs, target)), ruling, has_network=True)
            for each, ruling, target in zip(verdicts, rulings, expert.targets, strict=True)
        ]
    scores = {
        each.target.name: _score(each, truth, expert.record.held_out[each.target.name])
        for each, truth in zip(verdicts, expert.solved.truth[:, tested], strict=True)
    }
    return replace(expert, record=replace(expert.record, held_out=scores))


def _score(verdicts: Verdicts, truth: Array, before: Mapping[str, Any]) -> Score:
    trivial = Verdicts(verdicts.target, trivial_beliefs(verdicts.target, truth).repeat(len(truth), axis=1))
    guess = before.get("trivial") or {}  # its figures tell which variance R² was measured against
    variance = guess["rmse"] ** 2 / (1 - guess["r2"]) if guess.get("rmse") and guess["r2"] is not None else None
    score = with_r2_against(score_beside(verdicts, truth, trivial, None), variance)
    return score | {key: before[key] for key in ("trivial", "linear") if key in before}


def facts_of(expert: Expert, cases: TypedCases) -> Array:
    """(features, cases), for cases that it did not learn from. Its rules may read the columns that are set aside."""
    facts = cases.recoded(expert.features)
    if aside := [index for index, each in enumerate(expert.features) if each.name in cases.aside]:
        facts[aside] = read_facts(cases.table(), [expert.features[index] for index in aside])
    return facts
