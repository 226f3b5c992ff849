"""What the conditions that the GA found point to. It is worked out on synthetic cases, so no stored case is read."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import plain
from nnes.model.conditions import all_hold
from nnes.model.conjunctions import Conjunction, as_text
from nnes.model.model import Model
from nnes.model.outputs import Verdicts, interpret
from nnes.model.targets import Target

CASES = 8192
FEWEST = 8  # synthetic cases on each side of a condition, for their means to be worth giving


@dataclass(frozen=True)
class Tendency:
    """The network's mean answer where a condition holds, and elsewhere: a class's probability, or the value."""

    target: Target
    label: str | None  # the class that gains most; None for a value
    within: float
    elsewhere: float

    @property
    def rises(self) -> bool:
        return self.within > self.elsewhere

    def rounded_means(self) -> tuple[str, str]:
        """A value's means, to the second digit of their difference, since they are only estimates."""
        places = 1 - math.floor(math.log10(abs(self.within - self.elsewhere) or 1))
        return plain(round(self.within, places), 10), plain(round(self.elsewhere, places), 10)


@dataclass(frozen=True)
class EvolvedCondition:
    conjunction: Conjunction
    tendency: Tendency | None  # None where too few synthetic cases pass it, or fail it

    def as_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"if": as_text(self.conjunction)}
        if each := self.tendency:
            data |= {"target": each.target.name, "class": each.label, "mean": each.within, "elsewhere": each.elsewhere}
        return data


def evolved_conditions(expert: Model) -> list[EvolvedCondition]:
    """Those that help clearly, strongest first. Written rules play no part in their tendencies."""
    clear = [expert.encoding.conjunctions[place] for place in expert.record.work.get("clear_conjunctions", [])]
    if not clear:
        return []
    facts = expert.background.sample(CASES)
    if expert.written:
        from nnes.model.rules.inference import with_formulas  # late, because an expert with no rules never needs it

        facts = with_formulas(expert.rulebook, facts)
    verdicts = interpret(expert.targets, expert.engine.believe(facts))
    return [EvolvedCondition(each, _tendency(verdicts, all_hold(each, facts))) for each in clear]


def _tendency(verdicts: list[Verdicts], holds: Array) -> Tendency | None:
    """That of the target which moves most, in standard deviations of its answers."""
    if not FEWEST <= holds.sum() <= len(holds) - FEWEST:
        return None
    return max((_shift(each, holds) for each in verdicts), key=lambda pair: pair[0])[1]


def _shift(verdicts: Verdicts, holds: Array) -> tuple[float, Tendency]:
    target = verdicts.target
    answers = verdicts.values[None] if target.is_number else verdicts.beliefs.astype(float)
    within, elsewhere = answers[:, holds].mean(axis=1), answers[:, ~holds].mean(axis=1)
    row = int(np.argmax(within - elsewhere))
    tendency = Tendency(target, target.labels[row] if target.labels else None, within.item(row), elsewhere.item(row))
    return abs(tendency.within - tendency.elsewhere) / (answers[row].std() or 1), tendency
