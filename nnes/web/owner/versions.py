"""An expert's versions: comparing, rolling back, exporting, importing and removing."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from nnes.errors import Error
from nnes.expert import Expert
from nnes.views.formats import title
from nnes.web.owner import tasks
from nnes.web.owner.context import Form, Owner, Problem, Visit, address_of, text
from nnes.web.owner.overview import home_page, in_brief
from nnes.web.pages import redirect
from nnes.web.site import NamedExpert

MOST_LISTED = 1000  # disagreements

router = APIRouter()


@router.get("/experts/{name}/versions")
def versions_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(expert, visit)


@router.get("/experts/{name}/compare")
def compare(
    expert: NamedExpert, visit: Owner, old: int, new: int, most: Annotated[int, Query(ge=0, le=MOST_LISTED)] = 20
) -> Response:
    references = [title(visit.site.experts.load(f"{expert.name}@{number}")) for number in (old, new)]
    try:
        difference = visit.jobs.result(partial(tasks.compare, references[0], references[1], most))
    except Error as error:
        return _page(expert, visit, error)
    return _page(expert, visit, difference=difference, compared=(old, new), most=most)


@router.post("/experts/{name}/use")
def use(expert: NamedExpert, visit: Owner) -> Response:
    visit.site.kb.use(title(expert))
    return redirect(f"{address_of(expert.name)}/versions")


@router.post("/experts/{name}/export")
def export(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    output = visit.files.reserve_for(expert.name, "onnx" if text(form, "format") == "onnx" else "yaml")
    task = partial(tasks.export, title(expert), output, bool(text(form, "with_cases")))
    back = f"{address_of(expert.name)}/versions"
    return visit.start(f"Exporting {output.name}", task, back, partial(_page, expert))


@router.post("/import")
def import_(form: Form, visit: Owner) -> Response:
    retry = partial(home_page, form="import")
    try:
        file = visit.files.receive(form.get("file"))
    except Error as error:
        return retry(visit, error)
    task = partial(tasks.import_, file.path, text(form, "name") or None)
    return visit.start(f"Importing {file.name}", task, "/owner", retry)


@router.post("/experts/{name}/remove")
def remove(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    if not text(form, "sure"):
        return _page(expert, visit, "Nothing was removed. Tick the box to say that you are sure.")
    site = visit.site
    site.kb.remove(expert.name)
    site.experts.unshare(expert.name)
    site.consultations.close([each.id for each in site.consultations.waiting(expert.name)], "dismissed")
    return redirect("/owner")


def _page(expert: Expert, visit: Visit, problem: Problem = "", **comparison: object) -> Response:
    listed = visit.site.kb.versions(expert.name)
    usual = {"difference": None, "compared": [each.version for each in listed[-2:]], "most": 20}
    versions = [(each, in_brief(each)) for each in reversed(listed)]
    return visit.expert_page(expert, "versions", problem, versions=versions, **usual | comparison)
