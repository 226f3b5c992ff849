"""Rare events. Where nearly every case has one class, what matters is the risk of another, against the usual risk."""

from collections.abc import Container, Mapping, Sequence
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

    name: str  # of the classes that have cases; see `name_in`
    common: int  # the index of the commonest class
    usual: float  # the event's share of the cases
    recall: float  # the share of the held-out events that were answered as events
    rule_classes: tuple[int, ...] = ()  # the indices of the classes that only rules give

    def name_in(self, *verdicts: Verdicts) -> str:
        """Where a rule gives its own class a share in any of the verdicts, the risk includes it, so the name must."""
        target = verdicts[0].target
        given = [code for code in self.rule_classes if any(each.beliefs[code].any() for each in verdicts)]
        if not given or target.width - len(self.rule_classes) > 2:  # "other than" covers them
            return self.name
        events = [code for code in range(target.width) if code != self.common and code not in self.rule_classes]
        return f"{target.name} = {' or '.join(target.labels[code] for code in events + given)}"

    def risks(self, verdicts: Verdicts) -> Array:
        """(cases,): the event's probability."""
        return (1 - verdicts.beliefs[self.common].astype(float)).clip(0, 1)

    def as_dict(self, verdict: Verdicts) -> dict[str, Any]:
        risk = self.risks(verdict).item()
        return {"event": self.name_in(verdict), "risk": risk, "usual": self.usual, "times": risk / self.usual}


def rare_event(target: Target, score: Mapping[str, Any], without_cases: Container[str] = ()) -> RareEvent | None:
    """The target's rare event, if its held-out score shows one. Only rules give the classes `without_cases`."""
    classes = [score.get("classes", {}).get(label, {}) for label in target.labels]
    cases = [each.get("cases", 0) for each in classes]
    events = sum(cases) - max(cases, default=0)
    if not 0 < events <= RARE * sum(cases):
        return None
    common = cases.index(max(cases))
    hits = [count * (each.get("recall") or 0) for count, each in zip(cases, classes, strict=True)]
    ruled = tuple(code for code, label in enumerate(target.labels) if label in without_cases and not cases[code])
    learned = [label for code, label in enumerate(target.labels) if code not in ruled]
    name = _name(target.name, learned, target.labels[common])
    return RareEvent(name, common, events / sum(cases), (sum(hits) - hits[common]) / events, ruled)


def _name(target: str, learned: Sequence[str], common: str) -> str:
    if len(learned) > 2:
        return f"{target} other than {common}"
    (label,) = (each for each in learned if each != common)
    return target if label.lower() in AFFIRMATIVE else f"{target} = {label}"
