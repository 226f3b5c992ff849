"""Rare events. Where nearly every case has one class, what matters is the risk of another, against the usual risk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nnes.arrays import Array
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target

RARE = 0.2  # the largest share of the cases that a rare event has
AFFIRMATIVE = ("1", "yes", "y", "true")


@dataclass(frozen=True)
class RareEvent:
    """That a case is not of its target's commonest class."""

    name: str
    common: int  # the index of the commonest class
    usual: float  # the event's share of the cases
    recall: float  # the share of the held-out events that were answered as events

    def risks(self, verdicts: Verdicts) -> Array:
        """(cases,): the event's probability."""
        return (1 - verdicts.beliefs[self.common].astype(float)).clip(0, 1)

    def as_dict(self, risk: float) -> dict[str, Any]:
        return {"event": self.name, "risk": risk, "usual": self.usual, "times": risk / self.usual}


def rare_event(target: Target, score: Mapping[str, Any]) -> RareEvent | None:
    """The target's rare event, if its held-out score shows one."""
    classes = [score.get("classes", {}).get(label, {}) for label in target.labels]
    cases = [each.get("cases", 0) for each in classes]
    events = sum(cases) - max(cases, default=0)
    if not 0 < events <= RARE * sum(cases):
        return None
    common = cases.index(max(cases))
    hits = [count * (each.get("recall") or 0) for count, each in zip(cases, classes, strict=True)]
    return RareEvent(_name(target, common), common, events / sum(cases), (sum(hits) - hits[common]) / events)


def _name(target: Target, common: int) -> str:
    if target.width > 2:
        return f"{target.name} other than {target.labels[common]}"
    label = target.labels[1 - common]
    return target.name if label.lower() in AFFIRMATIVE else f"{target.name} = {label}"
