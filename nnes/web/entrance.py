"""The front page, where a browser swaps a link's secret for a cookie."""

from fastapi import APIRouter, HTTPException, Request, Response

from nnes.views.html.elements import stylesheet
from nnes.web.guard import NEEDS_LINK
from nnes.web.links import Role
from nnes.web.pages import redirect
from nnes.web.site import Site, ThisSite

COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
HOMES = {"owner": "/owner", "consult": "/consult"}

router = APIRouter()


@router.get("/")
async def enter(request: Request, site: ThisSite, token: str = "") -> Response:
    role = site.links.role_of_token(token) if token else request.state.role
    if role is None:
        raise HTTPException(401, NEEDS_LINK)
    return admit(site, role, redirect(HOMES[role]))


@router.get("/static/site.css")
async def site_stylesheet() -> Response:
    return Response(stylesheet(), media_type="text/css")


def admit(site: Site, role: Role, response: Response) -> Response:
    """Give the browser a role's cookie. It is not SameSite=Strict, or a link in an e-mail would not open."""
    secure = site.address.url.startswith("https:")
    response.set_cookie(*site.links.cookie(role), COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response
