"""An expert as an ordered list of IF-THEN rules, fitted to its network's answers (a surrogate model)."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.display import Displayed
from nnes.errors import UsageError
from nnes.explaining.covering import Covering
from nnes.explaining.rule_search import RuleSearch, bitset, sample_facts
from nnes.explaining.thresholds import conditions_on
from nnes.model.conditions import Condition, all_hold
from nnes.model.model import Model
from nnes.model.outputs import Verdicts
from nnes.model.rare_events import RareEvent
from nnes.progress import Progress

LEVELS = 8  # a value is discretised into this many outcomes
CLOSE = 0.7  # a level is right if it is within this share of the value's margin
RISK_LEVELS = (0.4, 1.2, 3.6, 10.8)  # a rare event's risk is discretised into these multiples of the usual one
RISK_FACTOR = 2  # two risks agree within this factor, or if both are under the usual risk
RISK_PENALTY = 10  # times the penalty for a class: a smooth risk would otherwise be cut into slivers
LEAST_RECALL = 0.5  # an expert that names fewer of the rare events gets rules for their risk
PENALTY_CASES, PENALTY_SHARE = 0.25, 0.0004  # a rule or condition must gain this many real cases, and this share
MOST_CASES = 4000
HELD_OUT = 4  # one case in this many
LIMIT = 100  # rules in a list; pruning takes cubic time


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: tuple[Condition, ...]  # none in the last rule of a list, which takes all that is left
    verdict: Verdicts  # on one case: the rule's answer
    share: float  # of the cases, those that it decides
    agreement: float | None  # with the network, on those
    risk: float | None = None  # of the target's rare event: the network's mean, on those

    def as_dict(self) -> dict[str, Any]:
        conditions = [each.as_dict() for each in self.conditions]
        figures = {"share": self.share, "agreement": self.agreement, "risk": self.risk}
        return {"if": conditions, "then": self.verdict.values.item(), **figures}


@dataclass(frozen=True, eq=False)
class RuleList:
    """The rules for one target. The first that holds decides."""

    target: str
    rules: tuple[Rule, ...]
    agreement: float  # with the network, on held-out cases
    rmse: float | None  # between a value's rules and the network, on those
    by_risk: bool = False  # whether the rules tell levels of a rare event's risk apart, and not classes
    event: str = ""  # the name of the rare event whose risks the rules give, if there is one

    def beliefs(self, facts: Array) -> Array:
        beliefs = np.hstack([rule.verdict.beliefs for rule in self.rules])
        return beliefs[:, _first_matches([rule.conditions for rule in self.rules], facts)]


@dataclass(frozen=True, eq=False)
class Rules(Displayed):
    lists: tuple[RuleList, ...]  # one for each target
    tested: int  # cases that were held out from the search for rules
    imagined: bool  # whether those were synthetic, because the expert has no cases
    expert: Model

    def beliefs(self, facts: Array) -> Array:
        """Facts (attributes, cases) to the rules' beliefs (outputs, cases)."""
        return np.vstack([each.beliefs(facts) for each in self.lists])


def agrees(network: Verdicts, other: Verdicts) -> Array:
    """(cases,): whether the other verdict is the network's class, or a value inside its interval."""
    if network.intervals is None:
        return network.codes == other.codes
    return (network.intervals[:, 0] <= other.values) & (other.values <= network.intervals[:, 1])


def extract(
    expert: Model, most: int, progress: Progress, unnamed: Mapping[str, Container[object]] | None = None
) -> Rules:
    """Find the rules on synthetic cases and on three quarters of the real ones, and test them on the rest.

    `unnamed` holds, by attribute, labels that no rule may name.
    """
    if not 1 <= most <= LIMIT:
        raise UsageError(f"A list has from 1 to {LIMIT} rules, not {most}.")
    if not expert.has_network:
        raise UsageError("This expert has no network to find rules in: its written rules are all that it knows.")
    cases = expert.background.sample(MOST_CASES) if expert.cases is None else expert.solved.sample(MOST_CASES)
    tested = max(1, cases.shape[1] // HELD_OUT)
    facts = sample_facts(expert, cases[:, tested:])
    conditions = [each for index in expert.most_important() for each in conditions_on(expert, index, facts[index])]
    conditions = [each for each in conditions if each.value not in (unnamed or {}).get(each.attribute.name, ())]
    search, lists = RuleSearch(facts, conditions), []
    penalty = search.count * max(PENALTY_SHARE, PENALTY_CASES / max(1, expert.record.rows))
    for on_sample, on_cases in zip(expert.judge(facts), expert.judge(cases), strict=True):
        tick = partial(progress, f"Finding rules for {on_cases.target.name}", 0)
        event = expert.rare_events.get(on_cases.target.name)
        outcomes = _risk_levels(event, on_sample) if event and _by_risk(event) else _outcomes(on_sample)
        covering = Covering(search, bitset(outcomes), penalty * (RISK_PENALTY if _by_risk(event) else 1), tick)
        bodies = [search.named(body) for body in covering.best_list(most)]
        conclude = _mean_beliefs if _by_risk(event) or on_sample.target.is_number else _votes
        answers = conclude(on_sample, _first_matches(bodies, facts), len(bodies))
        found = _scored(bodies, answers, _first_matches(bodies, cases), on_cases, tested, event)
        lists.append(replace(found, event=event.name_in(on_sample, on_cases)) if event else found)
    return Rules(tuple(lists), tested, expert.cases is None, expert)


def _by_risk(event: RareEvent | None) -> bool:
    """Rules for the class would only say that it is always the commonest."""
    return event is not None and event.recall < LEAST_RECALL


def _risk_levels(event: RareEvent, verdicts: Verdicts) -> Array:
    """(levels, cases): whether each level is close to the risk. The outer ones take all that is beyond them."""
    times = (event.risks(verdicts) / event.usual).clip(RISK_LEVELS[0], RISK_LEVELS[-1])
    return abs(np.log(times / np.array(RISK_LEVELS)[:, None])) <= np.log(RISK_FACTOR)


def _risks_agree(event: RareEvent, network: Verdicts, other: Verdicts) -> Array:
    low, high = np.sort([event.risks(network), event.risks(other)], axis=0)
    return (high <= RISK_FACTOR * low) | (high < event.usual)


def _first_matches(bodies: Sequence[Sequence[Condition]], facts: Array) -> Array:
    """(cases,): the index of the first rule that holds."""
    return np.argmax([all_hold(conditions, facts) for conditions in bodies], axis=0)


def _outcomes(verdicts: Verdicts) -> Array:
    """(outcomes, cases): whether each class is the verdict, or each of a few values is close to it."""
    if not verdicts.target.is_number:
        return verdicts.codes == np.arange(verdicts.target.width)[:, None]
    low, high = np.quantile(verdicts.values, [0.02, 0.98])
    levels, apart = np.linspace(low, high, LEVELS, retstep=True)
    return abs(verdicts.values - levels[:, None]) <= max(apart / 2, CLOSE * verdicts.target.margin)


def _mean_beliefs(verdicts: Verdicts, matches: Array, count: int) -> Array:
    """Beliefs (target.width, rules): the mean among the cases that each rule decides."""
    sums = np.array([np.bincount(matches, row, count) for row in verdicts.beliefs])
    return sums / np.bincount(matches, minlength=count).clip(1)


def _votes(verdicts: Verdicts, matches: Array, count: int) -> Array:
    """Beliefs (target.width, rules): each class's share of the cases that each rule decides."""
    target = verdicts.target
    votes = np.full((target.width, count), 1 / target.width)
    np.add.at(votes, (verdicts.codes, matches), 1)
    votes /= np.array(target.class_weights or [1])[:, None]  # the network's verdicts already include the class weights
    return votes / votes.sum(axis=0)


def _scored(
    bodies: Sequence[tuple[Condition, ...]],
    answers: Array,
    matches: Array,
    network: Verdicts,
    tested: int,
    event: RareEvent | None,
) -> RuleList:
    """The rules with their scores on some cases, of which the first `tested` were held out."""
    target, rules = network.target, []
    given = Verdicts(target, answers[:, matches])
    right = _risks_agree(event, network, given) if event and _by_risk(event) else agrees(network, given)
    for place, conditions in enumerate(bodies):
        decided = matches == place
        agreement = float(right[decided].mean()) if decided.any() else None
        risk = float(event.risks(network)[decided].mean()) if event and decided.any() else None
        rules.append(Rule(conditions, Verdicts(target, answers[:, [place]]), float(decided.mean()), agreement, risk))
    rmse = float(np.mean((given.values - network.values)[:tested] ** 2) ** 0.5) if target.is_number else None
    return RuleList(target.name, tuple(rules), float(right[:tested].mean()), rmse, _by_risk(event))
