"""Sharing an expert, and renewing the links."""

from typing import Literal

from fastapi import APIRouter, Response

from nnes.errors import Error
from nnes.expert import Expert
from nnes.web.entrance import admit
from nnes.web.owner.context import Form, Owner, Problem, Visit, address_of, text
from nnes.web.pages import redirect
from nnes.web.site import NamedExpert

router = APIRouter()


@router.get("/experts/{name}/share")
def share_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(expert, visit)


@router.post("/experts/{name}/share")
def share(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    experts = visit.site.experts
    try:
        experts.share(expert.name) if text(form, "do") == "share" else experts.unshare(expert.name)
    except Error as error:
        return _page(expert, visit, error)
    return redirect(f"{address_of(expert.name)}/share")


@router.get("/links")
def links(visit: Owner, renewed: str = "") -> Response:
    return visit.page("links", "Links", site=visit.site, renewed=renewed)


@router.post("/links/{role}")
def renew(role: Literal["owner", "consult"], visit: Owner) -> Response:
    visit.site.links.renew(role)
    return admit(visit.site, "owner", redirect(f"/owner/links?renewed={role}"))


def _page(expert: Expert, visit: Visit, problem: Problem = "") -> Response:
    others = sorted(visit.site.experts.shared() - {expert.name})
    return visit.expert_page(expert, "share", problem, site=visit.site, others=others)
