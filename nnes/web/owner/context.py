"""What the owner's routes share: their jobs and files, the form that was sent, and the frame of an expert's pages."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import wait
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from starlette.datastructures import FormData

from nnes.errors import Error
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.urls import without_password
from nnes.views.html.settings import LABELS
from nnes.web.guard import LARGEST_UPLOAD, MEGABYTE
from nnes.web.owner.files import Files, Held
from nnes.web.owner.jobs import Job, Jobs, Outcome
from nnes.web.owner.workers import Task
from nnes.web.pages import page, redirect
from nnes.web.site import Site, slug

MOST_FIELDS = 20_000
QUICK_SECONDS = 0.7  # a job that ends this soon shows its result at once
SWEEP_SECONDS = 600
REFUSED = 422
TABS = {
    "overview": "Overview",
    "forecast": "Forecast",
    "share": "Share",
    "edit": "Edit",
    "review": "Review",
    "teach": "Teach",
    "answer": "Answer a table",
    "versions": "Versions",
}
READING = ("sheet", "header", "separator", "decimal", "encoding")  # with no `query`, since no database is opened

Problem = Error | str  # an empty text is none


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    site: Site = app.state.site
    files = app.state.files = Files(site.folder)
    jobs = app.state.jobs = Jobs(site.kb)
    sweeping = asyncio.create_task(_sweep(files))
    try:
        yield
    finally:
        sweeping.cancel()
        jobs.close()
        files.close()


async def _sweep(files: Files) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        await asyncio.to_thread(files.forget_old)


class Visit:
    """One of the owner's requests."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.jobs: Jobs = request.app.state.jobs
        self.files: Files = request.app.state.files

    def page(self, template: str, title: str, problem: Problem = "", **values: Any) -> Response:
        """A page that shows a problem is a refusal."""
        self.jobs.start_worker()  # it loads while the owner reads the page
        said = without_password(self.files.without_paths(str(problem)))
        common = {"title": title, "problem": said, "labels": LABELS, "megabytes": LARGEST_UPLOAD // MEGABYTE}
        return page(self.request, f"owner/{template}.html", REFUSED if problem else 200, **common, **values)

    def expert_page(self, expert: Expert, tab: str, problem: Problem = "", **values: Any) -> Response:
        """One of the tabs of an expert, whose template has the tab's name."""
        waiting = self.site.consultations.counts().get(expert.name, 0)
        frame = {"expert": expert, "tab": tab, "address": address_of(expert.name), "waiting": waiting}
        shared, forecasts = expert.name in self.site.experts.shared(), isinstance(expert, Forecaster)
        frame |= {"forecasts": forecasts, "teachable": is_teachable(expert)}
        return self.page(
            tab, f"{tab.capitalize()}: {expert.name}", problem, shared=shared, tabs=TABS, **frame, **values
        )

    def table(self, form: FormData) -> Held:
        """The table that a form sends, or else the one that it sent before it was shown again with a problem."""
        upload, held = form.get("file"), text(form, "held")
        return (
            self.files.get(held) if held and not getattr(upload, "filename", "") else self.files.receive_table(upload)
        )

    def start(
        self,
        title: str,
        task: Task[Outcome],
        back: str,
        retry: Callable[["Visit", Error], Response],
        afterwards: Callable[[], None] = lambda: None,
    ) -> Response:
        """Start a job, and lead to its page. If it fails, `retry` shows its form again with the problem."""
        job = Job(title, back, lambda request, problem: retry(Visit(request), problem))
        job = self.jobs.start(job, task, afterwards)
        wait([job.future], QUICK_SECONDS)
        return redirect(f"/owner/jobs/{job.id}")


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=2, max_fields=MOST_FIELDS) as form:
        yield form


Owner = Annotated[Visit, Depends(Visit)]
Form = Annotated[FormData, Depends(_form)]


def is_teachable(expert: Expert) -> bool:
    """An expert that came without its cases would forget them."""
    return expert.cases is not None or not expert.has_network


def address_of(reference: str) -> str:
    return f"/owner/experts/{slug(reference)}"


def text(form: FormData, name: str) -> str:
    """A field's text. Browsers send each line break as two characters."""
    value = form.get(name)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def texts(form: FormData, name: str) -> list[str]:
    return [value for value in form.getlist(name) if isinstance(value, str)]


def filled(form: FormData, names: Iterable[str]) -> dict[str, str]:
    """Only the named fields reach an operation, so a form cannot pass it a path or an address."""
    return {name: value for name in names if (value := text(form, name))}
