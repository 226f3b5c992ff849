"""Choosing an expert, and giving it the facts: one question a page, or all in one form."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from nnes.model.columns import is_withheld
from nnes.views.consultation import why_view
from nnes.web.consult.controls import Control
from nnes.web.consult.forms import Sent, keep
from nnes.web.consult.standings import standings
from nnes.web.consult.state import GIVEN, CurrentState, State
from nnes.web.pages import page, redirect
from nnes.web.predictions import fault_in
from nnes.web.site import Site, ThisSite, Visitor

NO_REPLY = "Give a reply, or choose “I don't know”."

router = APIRouter(prefix="/consult")


@router.get("")
def choose_expert(request: Request, site: ThisSite, role: Visitor) -> Response:
    names = site.experts.names(role)
    listed = [each for each in site.kb.experts() if each.expert in names] if names else []
    return page(request, "consult/experts.html", listed=listed, shared=site.experts.shared())


@router.get("/{name}")
def put_question(request: Request, state: CurrentState, change: str = "") -> Response:
    question = state.talk.question(change) if change else state.talk.next_question()
    return _question_page(request, state, question and Control(question, state.facts.get(question.attribute)))


@router.post("/{name}")
def take_reply(request: Request, state: CurrentState, site: ThisSite, sent: Sent) -> Response:
    if "finish" in sent:
        return _finish(site, state.begun())
    control = Control(state.talk.question("".join(sent["attribute"])))
    attribute = control.question.attribute
    reply = None if "unknown" in sent else "" if "blank" in sent else control.read(sent["reply"])
    if error := NO_REPLY if reply is None and "unknown" not in sent else fault_in(state.expert, attribute, reply):
        return _question_page(request, state, replace(control, reply=reply, error=error))
    in_form = attribute in dict(state.given) and not state.replies
    state = state.begun().told(attribute, reply)
    state.check()
    return redirect(state.url()) if not in_form and state.talk.next_question() else _finish(site, state)


def _question_page(request: Request, state: State, control: Control | None) -> Response:
    """With no control, there is nothing left to ask."""
    talk, facts = state.talk, state.facts
    attribute = control.question.attribute if control else ""
    return page(
        request,
        "consult/question.html",
        422 if control and control.error else 200,
        state=state,
        control=control,
        changing=attribute in facts,
        testing=talk.testing,
        why=list(why_view(talk, attribute)) if attribute and attribute not in facts else [],
        standings=standings(talk.answer) if talk.answer.known else [],
        replies=replies_of(state),
    )


def replies_of(state: State) -> list[Control]:
    return [control_of(state, attribute) for attribute in state.facts]


@router.get("/{name}/form")
def show_form(request: Request, state: CurrentState) -> Response:
    return page(request, "consult/form.html", state=state, controls=controls_of(state))


@router.post("/{name}/form")
def take_form(request: Request, state: CurrentState, site: ThisSite, sent: Sent) -> Response:
    controls = [checked(state, each, sent[GIVEN + each.question.attribute]) for each in controls_of(state)]
    if any(each.error for each in controls):
        return page(request, "consult/form.html", 422, state=state, controls=controls)
    given = tuple((each.question.attribute, each.reply) for each in controls if each.reply is not None)
    state = replace(state.begun(), given=given, replies=())
    state.check()
    return _finish(site, state)


def controls_of(state: State) -> list[Control]:
    return [control_of(state, name) for name in askable(state)]


def control_of(state: State, attribute: str) -> Control:
    return Control(state.talk.question(attribute), state.facts.get(attribute))


def askable(state: State) -> list[str]:
    return [each.name for each in state.expert.attributes if each.origin != "formula" and not is_withheld(each)]


def checked(state: State, control: Control, sent: list[str]) -> Control:
    reply = control.read(sent)
    return replace(control, reply=reply, error=fault_in(state.expert, control.question.attribute, reply))


def _finish(site: Site, state: State) -> Response:
    keep(site, state)
    return redirect(replace(state, replaces="").url("/verdict"))
