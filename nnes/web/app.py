"""The application: its routes, behind the guard."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from nnes.web import api, entrance, owner
from nnes.web.consult import questions, verdict
from nnes.web.guard import Guard
from nnes.web.pages import FOLDER
from nnes.web.refusals import handle_errors
from nnes.web.site import Site, require_owner


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="nnes",
        version=version("nnes"),
        routes=api.router.routes,  # first, and with no router in between, for speed
        docs_url=None,  # FastAPI's two viewers load scripts from another host
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},  # URLs hold secrets
    )
    app.state.site = site

    for pages in (entrance, questions, verdict):
        app.include_router(pages.router, include_in_schema=False)
    app.include_router(owner.router, dependencies=[Depends(require_owner)], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    app.add_middleware(Guard, site=site)
    handle_errors(app)
    app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app
