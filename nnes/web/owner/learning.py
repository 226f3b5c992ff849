"""From an uploaded table or recipe to an expert."""

from dataclasses import replace
from functools import partial
from itertools import count

from fastapi import APIRouter, HTTPException, Response

from nnes.errors import Error
from nnes.web.owner import tasks
from nnes.web.owner.context import Form, Owner, Problem, Visit, text
from nnes.web.owner.drafts import KINDS, MOST_LISTED, Draft
from nnes.web.owner.files import MOST_FILES
from nnes.web.owner.overview import home_page
from nnes.web.pages import redirect

router = APIRouter()
_drafts: dict[str, tuple[Draft, str]] = {}  # by file, each with any reason why it cannot be learned


@router.post("/tables")
def upload(form: Form, visit: Owner) -> Response:
    try:
        table = visit.files.receive_table(form.get("file"))
    except Error as error:
        return home_page(visit, str(error))
    for old in list(_drafts)[:-MOST_FILES]:
        _drafts.pop(old, None)
    return _check(visit, Draft(table, _free_name(visit, table.path.stem)))


@router.post("/recipes")
def learn_recipe(form: Form, visit: Owner) -> Response:
    retry = partial(home_page, form="recipe")
    try:
        recipe = visit.files.receive(form.get("recipe"))
        table = visit.table(form).path if getattr(form.get("file"), "filename", "") else None
    except Error as error:
        return retry(visit, error)
    task = partial(tasks.learn_recipe, recipe.path, table, text(form, "name") or None)
    return visit.start(f"Learning from {recipe.name}", task, "/owner", retry)


@router.get("/tables/{id}")
def table_page(id: str, visit: Owner) -> Response:
    return _page(visit, *_draft(visit, id))


@router.post("/tables/{id}")
def choose(id: str, form: Form, visit: Owner) -> Response:
    before, _ = _draft(visit, id)
    draft = before.as_chosen(form)
    if text(form, "do") != "learn" or draft.reading != before.reading:
        return _check(visit, draft)
    _drafts[id] = draft, ""
    task = partial(tasks.learn, draft.source, draft.options)
    return visit.start(f"Learning {draft.name}", task, f"/owner/tables/{id}", partial(_retry, draft))


def _check(visit: Visit, draft: Draft) -> Response:
    _drafts[draft.table.id] = _inspected(visit, draft)
    return redirect(f"/owner/tables/{draft.table.id}")


def _inspected(visit: Visit, draft: Draft) -> tuple[Draft, str]:
    try:
        inspection = visit.jobs.result(partial(tasks.inspect, draft.source, draft.options))
    except Error as error:
        return draft, str(error)
    return replace(draft, inspection=inspection), inspection.problem


def _retry(draft: Draft, visit: Visit, problem: Problem) -> Response:
    return _page(visit, draft, problem)


def _page(visit: Visit, draft: Draft, problem: Problem) -> Response:
    values = {"draft": draft, "kinds": KINDS, "most_listed": MOST_LISTED}
    return visit.page("table", f"Learn from {draft.table.name}", problem, **values)


def _draft(visit: Visit, id: str) -> tuple[Draft, str]:
    if visit.files.get(id).id not in _drafts:
        raise HTTPException(404, "That file is not a table to learn from.")
    return _drafts[id]


def _free_name(visit: Visit, stem: str) -> str:
    """So that a new table never replaces an expert unasked."""
    stem, taken = stem.replace("@", "_").strip("- ") or "expert", set(visit.site.experts.names())
    return next(name for number in count(1) if (name := f"{stem}-{number}" if number > 1 else stem) not in taken)
