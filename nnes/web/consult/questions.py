"""Choosing an expert, and giving it the facts: one question a page, or all in one form."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from nnes.views.consultation import why_view
from nnes.web.consult.controls import Control, askable, checked, control_of
from nnes.web.consult.forms import Sent, keep
from nnes.web.consult.standings import standings
from nnes.web.consult.state import GIVEN, CurrentState, State
from nnes.web.pages import page, redirect
from nnes.web.site import Site, ThisSite, Visitor

NO_REPLY = "Give a reply, or choose “I don't know”."

router = APIRouter(prefix="/consult")


@router.get("")
def choose_expert(request: Request, site: ThisSite, role: Visitor) -> Response:
    return page(request, "consult/experts.html", listed=site.experts.listed(role), shared=site.experts.shared())


@router.get("/{name}")
def put_question(request: Request, state: CurrentState, change: str = "", why: str = "") -> Response:
    question = state.talk.question(change) if change else state.talk.next_question()
    control = replace(control_of(state, question.attribute), question=question) if question else None
    return _question_page(request, state, control, bool(why))


@router.post("/{name}")
def take_reply(request: Request, state: CurrentState, site: ThisSite, sent: Sent) -> Response:
    if "finish" in sent:
        return _finish(site, state.begun())
    control = control_of(state, "".join(sent["attribute"]))
    reply = None if "unknown" in sent else "" if "blank" in sent else control.read(sent["reply"])
    control = checked(state, control, reply)
    if control.error or (reply is None and "unknown" not in sent):
        return _question_page(request, state, replace(control, error=control.error or NO_REPLY))
    state = state.begun().told(control.question.attribute, reply)
    state.check()
    is_interview = bool(state.replies)  # someone who filled in the form goes straight back to the verdict
    return redirect(state.url()) if is_interview and state.talk.next_question() else _finish(site, state)


def _question_page(request: Request, state: State, control: Control | None, why: bool = False) -> Response:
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
        why=list(why_view(talk, attribute)) if attribute and why else [],
        standings=standings(talk.answer) if facts else [],
        replies=[control_of(state, name) for name in facts],
    )


@router.get("/{name}/form")
def show_form(request: Request, state: CurrentState) -> Response:
    controls = [control_of(state, name) for name in askable(state)]
    return page(request, "consult/form.html", state=state, controls=controls)


@router.post("/{name}/form")
def take_form(request: Request, state: CurrentState, site: ThisSite, sent: Sent) -> Response:
    before = {name: control_of(state, name) for name in askable(state)}
    controls = [checked(state, each, each.read(sent[GIVEN + name])) for name, each in before.items()]
    if any(each.error for each in controls):
        return page(request, "consult/form.html", 422, state=state, controls=controls)
    given = tuple((each.question.attribute, each.reply) for each in controls if each.reply is not None)
    state = replace(state.begun(), given=given, replies=())
    state.check()
    return _finish(site, state)


def _finish(site: Site, state: State) -> Response:
    keep(site, state)
    return redirect(replace(state, replaces="").url("/verdict"))
