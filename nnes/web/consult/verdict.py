"""The verdict, with its reasons and what-if controls; and the true answer, once it is known."""

from collections.abc import Sequence
from dataclasses import replace

from fastapi import APIRouter, Request, Response

from nnes.consulting.questions import Question
from nnes.errors import FactError
from nnes.model.targets import Target
from nnes.views.blocks import Block
from nnes.views.consultation import whatif_view
from nnes.views.reasons import reasons_view
from nnes.views.written import open_view
from nnes.web.consult.controls import Control, askable, checked, control_of
from nnes.web.consult.forms import Sent, keep
from nnes.web.consult.standings import class_title, standings
from nnes.web.consult.state import CurrentState, State
from nnes.web.pages import page, redirect
from nnes.web.site import Site, ThisSite

WHATIF = "w."  # before an attribute's name, in the query
MOST_WHATIFS = 8
NO_OUTCOME = "Give the true answer first."

router = APIRouter(prefix="/consult")


@router.get("/{name}/verdict")
def show_verdict(request: Request, state: CurrentState, site: ThisSite) -> Response:
    return _verdict_page(request, state, site)


@router.post("/{name}/verdict")
def take_outcome(request: Request, state: CurrentState, site: ThisSite, sent: Sent) -> Response:
    """It changes nothing in the expert: the owner reviews it first."""
    outcome, controls = {}, []
    for target in state.expert.targets:
        control = _outcome_control(state, target)
        other = control.read(sent[f"other.{target.name}"]) if target.labels else None
        control = replace(control, reply=other or control.read(sent[f"true.{target.name}"]))
        try:
            if (true := _true_answer(target, control.reply, may_be_new=bool(other))) is not None:
                outcome[target.name] = true
        except FactError as error:
            control = replace(control, error=str(error))
        controls.append(control)
    if not outcome and not controls[0].error:
        controls[0] = replace(controls[0], error=NO_OUTCOME)
    if any(each.error for each in controls):
        return _verdict_page(request, state, site, controls)
    keep(site, state)
    site.consultations.set_outcome(state.id, outcome)
    return redirect(state.url("/verdict") + "#outcome")


def _true_answer(target: Target, reply: str | None, may_be_new: bool) -> str | float | None:
    try:
        fact = target.parse(reply)
    except FactError:
        if may_be_new:
            return reply
        raise
    return target.value(fact) if fact == fact else None


def _outcome_control(state: State, target: Target, true: str | float | None = None) -> Control:
    titles = {label: class_title(state.talk.answer, target.name, label) for label in target.labels}
    question = Question(
        target.name,
        f"The true {target.name.replace('_', ' ')}",
        state.expert.words(target.name).unit,
        target.labels,
        None,
        False,
        titles,
        kind="category" if target.labels else "number",
    )
    return Control(question, true if true is None or isinstance(true, str) else target.spell(true))


def _verdict_page(request: Request, state: State, site: Site, refused: Sequence[Control] = ()) -> Response:
    talk, kept = state.talk, site.consultations.get(state.id)
    answer, outcome = talk.answer, kept.outcome if kept else {}
    whatifs, changes = _whatifs(request, state)
    more = None if talk.settled else talk.next_question()
    return page(
        request,
        "consult/verdict.html",
        422 if refused else 200,
        state=state,
        standings=standings(answer),
        open_rules=list(open_view(answer)),
        notes=answer.notes,
        more=more and Control(more),
        reasons=list(reasons_view(answer.reasons, similar=answer.expert.cases is not None)),
        replies=[control_of(state, name) for name in state.facts],
        whatifs=whatifs,
        changes=changes,
        trying="whatif" in request.query_params,
        outcomes=refused or [_outcome_control(state, each, outcome.get(each.name)) for each in state.expert.targets],
        recorded=bool(outcome) and not refused,
        reviewed=kept is not None and kept.status != "waiting",
    )


def _whatifs(request: Request, state: State) -> tuple[list[Control], list[Block]]:
    """Controls for the facts that counted most, and the answer with those that have been changed."""
    answer, query = state.talk.answer, request.query_params
    names, pushes = askable(state), answer.reasons.per_target[0].pushes if answer.known else {}
    ranked = [name for name in dict.fromkeys([*pushes, *names]) if name in names]
    controls = [control_of(state, name) for name in ranked[:MOST_WHATIFS]]
    if "whatif" not in query:
        return controls, []
    tried = [checked(state, each, each.read(query.getlist(WHATIF + each.question.attribute))) for each in controls]
    changed = {
        new.question.attribute: new.reply for old, new in zip(controls, tried, strict=True) if new.reply != old.reply
    }
    if not changed or any(each.error for each in tried):
        return tried, []
    return tried, list(whatif_view(answer, state.talk.whatif(changed), changed))
