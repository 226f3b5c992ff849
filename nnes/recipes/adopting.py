"""Extracted rules as written ones. An extracted list is ordered and written rules are not, so each rule here also says
that no earlier one with another answer holds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nnes.explaining.rule_lists import Rule, RuleList, Rules
from nnes.model.conditions import Condition
from nnes.model.model import Model
from nnes.model.rules.checks import can_contradict
from nnes.model.rules.conclusions import Bound, Class
from nnes.model.rules.grammar import parse_rule
from nnes.model.rules.logic import MIRRORED, OPPOSITE
from nnes.model.rules.terms import Number
from nnes.model.rules.written import WrittenRule
from nnes.model.targets import Target

LONGEST = 300  # characters, beyond which earlier conditions are given names


class Step(NamedTuple):
    """One rule of an ordered list."""

    conditions: tuple[Condition, ...]
    conclusions: dict[str, float]  # each with its chance
    because: str
    overruled: list[str]  # the conditions under which one of the expert's certain rules contradicts it

    @property
    def text(self) -> str:
        return " and ".join(map(str, self.conditions))


def adopted(expert: Model, rules: Rules) -> list[WrittenRule]:
    """Rules that answer as the lists do, except where the expert's own certain rules say otherwise."""
    taken = {*expert.written.words(), *(each.name for each in (*expert.features, *expert.targets))}
    names = (name for number in range(1, 10_000) if (name := f"step_{number}") not in taken)
    written: list[WrittenRule] = []
    for found, target in zip(rules.lists, expert.targets, strict=True):
        steps = [_step(expert, found, target, rule) for rule in found.rules]
        written += _unordered(steps, names)
    return written


def _step(expert: Model, found: RuleList, target: Target, rule: Rule) -> Step:
    because = f"Extracted from the network. It decides {rule.share:.0%} of the cases."
    if target.is_number:
        value = float(f"{rule.verdict.values.item():.6g}")
        said = Bound(target, "=", Number(value))
        return Step(rule.conditions, {str(said): 1}, because, _overruling(expert, said))
    if found.by_risk:  # the chances of all the classes add up to 1, which leaves the network no share
        chances = enumerate(rule.verdict.beliefs[:, 0].astype(float).clip(0, 0.9999).round(4).tolist())
        return Step(rule.conditions, {str(Class(target, code)): each for code, each in chances if each}, because, [])
    named = Class(target, int(rule.verdict.codes[0]))
    return Step(rule.conditions, {str(named): 1}, because, _overruling(expert, named))


def _overruling(expert: Model, said: Class | Bound) -> list[str]:
    """A bound that depends on the facts contradicts a value only where the value is past it."""
    found = []
    for rule in expert.rulebook.about(said.target) if expert.written else ():
        if not (rule.is_certain and can_contradict(own := rule.conclusion, said)):
            continue
        if isinstance(own, Bound) and isinstance(said, Bound) and not isinstance(own.limit, Number):
            found.append(f"({rule.condition}) and {own.limit} {MIRRORED[OPPOSITE[own.test]]} {said.limit}")
        else:
            found.append(str(rule.condition))
    return list(dict.fromkeys(found))


def _unordered(steps: Sequence[Step], names: Iterator[str]) -> list[WrittenRule]:
    named: dict[str, str] = {}  # by condition
    rules = []
    for place, step in enumerate(steps):
        earlier = [*step.overruled, *(each.text for each in steps[:place] if _is_rival(each, step))]
        parts = [f"not ({text})" for text in earlier]
        if len(step.text) + sum(map(len, parts)) > LONGEST:
            named |= {text: next(names) for text in earlier if text not in named}
            parts = [f"{named[text]} = no" for text in earlier]
        if condition := " and ".join([step.text] * bool(step.text) + parts):
            rules += [parse_rule(condition, then, chance, step.because) for then, chance in step.conclusions.items()]
    return [*(parse_rule(text, f"{name} = yes") for text, name in named.items()), *rules]


def _is_rival(earlier: Step, step: Step) -> bool:
    """Whether both can hold, and it would matter. Two chances for one class would add up."""
    if earlier.conclusions == step.conclusions and set(step.conclusions.values()) == {1}:
        return False
    return not any(_exclude(one, other) for one in earlier.conditions for other in step.conditions)


def _exclude(one: Condition, other: Condition) -> bool:
    """Whether no fact passes both."""
    return one.index == other.index and (_is_below(one, other) or _is_below(other, one))


def _is_below(low: Condition, high: Condition) -> bool:
    if (low.test, high.test) == ("=", "!="):
        return low.fact == high.fact
    touch = low.fact == high.fact and (low.test == "<" or high.test == ">")
    return low.test in ("=", "<", "<=") and high.test in ("=", ">", ">=") and (low.fact < high.fact or touch)
