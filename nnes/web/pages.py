"""Pages from templates. Every value is escaped, unless it is already HTML."""

from pathlib import Path
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from nnes.views.html.rendering import bar, render
from nnes.views.html.settings import for_page
from nnes.web.schemas import LONGEST_FACT
from nnes.web.site import slug

FOLDER = Path(__file__).parent

templates = Environment(
    loader=ChoiceLoader(
        [FileSystemLoader(FOLDER / "templates"), PrefixLoader({"owner": FileSystemLoader(FOLDER / "owner/templates")})]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {"slug": slug, "blocks": render, "for_page": for_page}
templates.globals |= {"bar": bar, "longest_fact": LONGEST_FACT}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Besides its `values`, a template is given the visitor's `role`."""
    return HTMLResponse(templates.get_template(template).render(role=request.state.role, **values), status)


def redirect(path: str) -> RedirectResponse:
    """The reply to a form, after which Back and reload send nothing twice."""
    return RedirectResponse(path, 303)
