"""A job's page: its progress while it runs, and then its result, or its form again with the problem."""

from concurrent.futures import wait

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from nnes.errors import Error
from nnes.web.owner.context import Owner, address_of
from nnes.web.owner.workers import CancelledError
from nnes.web.pages import redirect

CANCEL_SECONDS = 2  # that the request waits for a job to stop

router = APIRouter()


@router.get("/jobs/{id}")
def job_page(id: str, visit: Owner) -> Response:
    job = visit.jobs.get(id)
    if not job.future.done():
        return visit.page("progress", job.title, job=job)
    if job.future.cancelled() or isinstance(job.future.exception(), CancelledError):
        return visit.page("cancelled", "Cancelled", job=job)
    try:
        outcome = job.future.result()
    except Error as error:
        return job.retry(visit.request, error)
    return visit.page("outcome", outcome.heading, outcome=outcome, job=job, address=address_of(outcome.expert))


@router.get("/jobs/{id}/progress")
def job_progress(id: str, visit: Owner) -> dict[str, object]:
    job = visit.jobs.get(id)
    return {"stage": job.stage, "done": job.done, "finished": job.future.done()}


@router.post("/jobs/{id}/cancel")
def cancel(id: str, visit: Owner) -> Response:
    job = visit.jobs.get(id)
    job.cancel()
    if not job.future.done():
        wait([job.future], CANCEL_SECONDS)
    return redirect(f"/owner/jobs/{id}")


@router.get("/files/{id}")
def download(id: str, visit: Owner) -> Response:
    held = visit.files.get(id)
    return FileResponse(held.path, filename=held.name, media_type="application/octet-stream")
