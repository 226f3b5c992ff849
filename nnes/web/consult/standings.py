"""How an answer stands for each target, in the pieces that the pages lay out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from nnes.expert import Answer
from nnes.model.inference import ranking
from nnes.model.outputs import Verdicts
from nnes.views.answers import LEAST_LEADING, NO_ANSWER, RUNNERS_UP, class_text, interval_text, risk_text, verdict_text
from nnes.views.formats import chance
from nnes.web.consult.controls import capitalised, spoken


class Leader(NamedTuple):
    title: str
    chance: str
    share: float


@dataclass(frozen=True)
class Standing:
    target: str
    title: str
    detail: str = ""  # a meaning that is too long for the title, or why there is no answer
    proviso: str = ""  # what must hold, while a certain rule is open
    advice: str = ""
    certain: bool = False  # a rule decided it
    confidence: str = ""
    interval: str = ""
    risk: str = ""  # of a rare event
    leaders: tuple[Leader, ...] = ()
    answered: bool = True


def standings(answer: Answer) -> list[Standing]:
    return [_standing(answer, verdict) for verdict in answer.verdicts]


def _standing(answer: Answer, verdict: Verdicts) -> Standing:
    expert, target = answer.expert, spoken(verdict.target.name)
    if not verdict.is_answered:
        return Standing(target, capitalised(NO_ANSWER), answer.refusal_on(verdict) or "", answered=False)
    proviso, certain = answer.proviso_on(verdict) or "", bool(verdict.certain[0])
    standing = Standing(target, verdict_text(expert, verdict), proviso=proviso, certain=certain)
    if verdict.confidences is None:
        return standing if certain else replace(standing, interval=interval_text(expert, verdict))
    name, label = verdict.target.name, verdict.values[0]
    meaning, event = expert.words(name).meanings.get(label, ""), expert.rare_events.get(name)
    return replace(
        standing,
        title=class_title(answer, name, label),
        detail=meaning if class_text(expert, name, label) == label else "",
        advice=expert.words(name).advice.get(label, ""),
        confidence=chance(verdict.confidences[0]),
        risk=f"Risk of {event.name_in(verdict)}: {risk_text(event, verdict)}" if event and not certain else "",
        leaders=() if certain else _leaders(answer, verdict),
    )


def _leaders(answer: Answer, verdict: Verdicts) -> tuple[Leader, ...]:
    likeliest = list((ranking(verdict) or {}).items())[: RUNNERS_UP + 1]
    return tuple(
        Leader(class_title(answer, verdict.target.name, label), chance(share), share)
        for label, share in likeliest
        if share >= LEAST_LEADING
    )


def class_title(answer: Answer, target: str, label: str) -> str:
    text = class_text(answer.expert, target, label)
    return spoken(label) if text == label else capitalised(text)
