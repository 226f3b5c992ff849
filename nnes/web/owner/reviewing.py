"""Reviewing finished consultations. None changes the expert until the owner teaches it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from nnes.errors import FactError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.targets import Target
from nnes.views.formats import facts_text, figure, known_items, local_time
from nnes.web.owner import tasks
from nnes.web.owner.context import Form, Owner, Problem, Visit, address_of, is_teachable, text
from nnes.web.pages import redirect
from nnes.web.records import Finished
from nnes.web.site import NamedExpert

MOST_SHOWN = 50

router = APIRouter()


@dataclass(frozen=True)
class Review:
    """One consultation, with what the owner says of it."""

    finished: Finished
    decision: str  # "teach", "dismiss" or "later"
    answers: Mapping[str, str]  # the true ones, by target, as typed
    errors: dict[str, str] = field(default_factory=dict)  # by target


@router.get("/experts/{name}/review")
def review_page(expert: NamedExpert, visit: Owner) -> Response:
    waiting = visit.site.consultations.waiting(expert.name)
    waiting.sort(key=lambda each: not each.outcome)
    return _page(expert, [_suggested(expert, each) for each in waiting[:MOST_SHOWN]], visit)


@router.post("/experts/{name}/review")
def review(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    consultations, back = visit.site.consultations, f"{address_of(expert.name)}/review"
    reviews = [_sent(expert, each, form) for each in consultations.waiting(expert.name) if f"do {each.id}" in form]
    if any(each.errors for each in reviews):
        return _page(expert, reviews, visit, "Nothing was taught. Correct the answers that are marked below.")
    consultations.close([each.finished.id for each in reviews if each.decision == "dismiss"], "dismissed")
    if not (taught := [each for each in reviews if each.decision == "teach"]):
        return redirect(back)
    task = partial(tasks.teach, expert.name, [_as_case(expert, each) for each in reversed(taught)], {"append": True})
    retry = partial(_page, expert, [each for each in reviews if each.decision != "dismiss"])
    close = partial(consultations.close, [each.finished.id for each in taught], "taught")
    return visit.start(f"Teaching consultations to {expert.name}", task, back, retry, close)


def _suggested(expert: Expert, finished: Finished) -> Review:
    """An answer that nobody has confirmed would only teach the expert its own opinion, so it waits by default."""
    said = {name: value for name, value in finished.answers.items() if isinstance(value, str)} | finished.outcome
    answers = {target.name: _spelt(target, said.get(target.name)) for target in expert.targets}
    confirmed = all(target.name in finished.outcome for target in expert.targets)
    teachable = is_teachable(expert) and not isinstance(expert, Forecaster)
    return Review(finished, "teach" if confirmed and teachable else "later", answers)


def _spelt(target: Target, value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return target.spell(value)


def _sent(expert: Expert, finished: Finished, form: FormData) -> Review:
    answers = {target.name: text(form, f"answer {finished.id} {at}") for at, target in enumerate(expert.targets)}
    review = Review(finished, text(form, f"do {finished.id}"), answers)
    for target in expert.targets if review.decision == "teach" else ():
        if fault := _fault(target, answers[target.name]):
            review.errors[target.name] = fault
    return review


def _fault(target: Target, answer: str) -> str:
    """A class may be a new one."""
    try:
        missing = not answer or answer == "?" or (target.is_number and (fact := target.parse(answer)) != fact)
    except FactError as error:
        return str(error)
    return "Give the true answer, or leave this one for later." * missing


def _as_case(expert: Expert, review: Review) -> dict[str, Any]:
    """A later version may lack a column that was asked about."""
    names = {each.name for each in expert.attributes if each.origin != "formula"}
    facts = {name: value for name, value in review.finished.facts.items() if name in names}
    return facts | dict(review.answers)


def _page(expert: Expert, reviews: list[Review], visit: Visit, problem: Problem = "") -> Response:
    spelling = {"facts_text": partial(_facts_text, expert), "answered": partial(_answered, expert)}
    return visit.expert_page(expert, "review", problem, reviews=reviews, local_time=local_time, **spelling)


def _facts_text(expert: Expert, facts: Mapping[str, Any]) -> list[str]:
    lists = {each.name for each in expert.layout.compounds if each.kind == "list"}
    return facts_text(
        expert, {name: known_items(fact) if name in lists and fact else fact for name, fact in facts.items()}
    )


def _answered(expert: Expert, finished: Finished) -> str:
    given = {name: value for name, value in finished.answers.items() if value is not None}
    texts = [
        f"{name}: {value if isinstance(value, str) else figure(value)} {expert.words(name).unit}".strip()
        for name, value in given.items()
    ]
    return f"It answered {', '.join(texts)}" if texts else "It gave no answer"
