"""The owner's front page, an expert's page, and its report."""

from functools import partial
from weakref import WeakKeyDictionary

from fastapi import APIRouter, Response
from markupsafe import Markup

from nnes.expert import Expert
from nnes.knowledge.catalogue import Listing
from nnes.views.formats import count, figure, local_time, percent, title
from nnes.views.plain_words import purpose
from nnes.web.owner import tasks
from nnes.web.owner.context import Owner, Problem, Visit
from nnes.web.owner.progress import download
from nnes.web.site import NamedExpert

router = APIRouter()
_described = WeakKeyDictionary[Expert, Markup]()  # a stored version never changes


def home(visit: Owner) -> Response:
    return home_page(visit)


def home_page(visit: Visit, problem: Problem = "", form: str = "table") -> Response:
    """`form` is the one that has the problem: "table", "recipe" or "import"."""
    site = visit.site
    listed = site.kb.experts() if site.experts.names() else []
    return visit.page(
        "home",
        "Your experts",
        problem,
        form=form,
        experts=[(each, in_brief(each)) for each in listed],
        shared=site.experts.shared(),
        waiting=site.consultations.counts(),
        jobs=visit.jobs.unfinished(),
    )


def in_brief(stored: Listing) -> dict[str, str]:
    scores = [
        f"{percent(score['accuracy'])} right for {name}"
        if "accuracy" in score
        else f"RMSE {figure(score.get('rmse'))} for {name}"
        for name, score in stored.held_out.items()
    ]
    return {"quality": "; ".join(scores), "cases": count(stored.rows, "case"), "stored": local_time(stored.created)}


@router.get("/experts/{name}")
def overview(expert: NamedExpert, visit: Owner) -> Response:
    if expert not in _described:
        _described[expert] = Markup(visit.jobs.result(partial(tasks.describe, title(expert))))
    current = visit.site.experts.load(expert.name).version
    values = {"purpose": purpose(expert), "sections": _described[expert], "reference": title(expert)}
    return visit.expert_page(expert, "overview", current=current, **values)


@router.get("/experts/{name}/report")
def report(expert: NamedExpert, visit: Owner) -> Response:
    output = visit.files.reserve_for(expert.name, "html")
    visit.jobs.result(partial(tasks.write_page, title(expert), output))
    return download(output.id, visit)
