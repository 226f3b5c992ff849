"""How an answer stands for each target, in the pieces that the pages lay out."""

from dataclasses import dataclass
from typing import NamedTuple

from nnes.expert import Answer
from nnes.model.answers import ranking
from nnes.model.outputs import Verdicts
from nnes.views.answers import LEAST_LEADING, RUNNERS_UP, interval_text, risk_text, verdict_text
from nnes.views.formats import chance
from nnes.web.consult.controls import capitalised, spoken

LONGEST_TITLE = 32  # characters; a longer meaning is a description, which goes under the class's own name


class Leader(NamedTuple):
    title: str
    chance: str
    share: float


@dataclass(frozen=True)
class Standing:
    target: str
    title: str
    detail: str = ""  # the meaning, or the class's own name where the meaning is the title
    advice: str = ""
    confidence: str = ""
    interval: str = ""
    risk: str = ""  # of a rare event
    leaders: tuple[Leader, ...] = ()


def standings(answer: Answer) -> list[Standing]:
    return [_standing(answer, verdict) for verdict in answer.verdicts]


def _standing(answer: Answer, verdict: Verdicts) -> Standing:
    expert, name = answer.expert, verdict.target.name
    if verdict.confidences is None:
        return Standing(spoken(name), verdict_text(expert, verdict), interval=interval_text(expert, verdict))
    label, words, event = verdict.values[0], expert.words(name), expert.rare_events.get(name)
    meaning, likeliest = words.meanings.get(label, ""), list((ranking(verdict) or {}).items())[: RUNNERS_UP + 1]
    return Standing(
        spoken(name),
        class_title(answer, name, label),
        detail=meaning if len(meaning) > LONGEST_TITLE else label * (meaning.casefold() not in ("", label.casefold())),
        advice=words.advice.get(label, ""),
        confidence=chance(verdict.confidences[0]),
        risk=f"Risk of {event.name}: {risk_text(event, verdict)}" if event else "",
        leaders=tuple(
            Leader(class_title(answer, name, each), chance(share), share)
            for each, share in likeliest
            if share >= LEAST_LEADING
        ),
    )


def class_title(answer: Answer, target: str, label: str) -> str:
    meaning = answer.expert.words(target).meanings.get(label, "")
    return capitalised(meaning if 0 < len(meaning) <= LONGEST_TITLE else label)
