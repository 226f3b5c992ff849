"""Answering an uploaded table."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter, Response

from nnes.errors import Error
from nnes.expert import Expert
from nnes.web.owner import tasks
from nnes.web.owner.context import READING, Form, Owner, Problem, Visit, address_of, filled
from nnes.web.owner.files import Held
from nnes.web.site import NamedExpert

SWITCHES = ("missing_ok", "probabilities")

router = APIRouter()


@router.get("/experts/{name}/answer")
def answer_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(expert, None, {}, visit)


@router.post("/experts/{name}/answer")
def answer(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    chosen = filled(form, ("format", *SWITCHES, *READING))
    try:
        table = visit.table(form)
    except Error as error:
        return _page(expert, None, chosen, visit, error)
    output = visit.files.reserve(f"{table.path.stem}-answers.{'csv' if chosen.get('format') == 'csv' else 'xlsx'}")
    options = filled(form, READING) | {name: name in chosen for name in SWITCHES}
    task, back = partial(tasks.answer, expert.name, table.path, output, options), f"{address_of(expert.name)}/answer"
    return visit.start(f"Answering {table.name} with {expert.name}", task, back, partial(_page, expert, table, chosen))


def _page(
    expert: Expert, table: Held | None, chosen: Mapping[str, str], visit: Visit, problem: Problem = ""
) -> Response:
    has_classes = not all(target.is_number for target in expert.targets)
    return visit.expert_page(expert, "answer", problem, table=table, chosen=chosen, has_classes=has_classes)
