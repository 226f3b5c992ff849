"""A forecaster's next steps."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter, HTTPException, Response

from nnes.errors import Error
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.views.formats import title
from nnes.web.owner import tasks
from nnes.web.owner.context import READING, Form, Owner, Problem, Visit, address_of, filled
from nnes.web.owner.files import Held
from nnes.web.owner.progress import download
from nnes.web.site import NamedExpert

router = APIRouter()


@router.get("/experts/{name}/forecast")
def forecast_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(expert, None, {}, visit)


@router.get("/experts/{name}/forecast/workbook")
def workbook(expert: NamedExpert, visit: Owner) -> Response:
    output = visit.files.reserve_for(f"{expert.name}-forecast", "xlsx")
    visit.jobs.result(partial(tasks.forecast, title(expert), None, output, {}))
    return download(output.id, visit)


@router.post("/experts/{name}/forecast")
def forecast(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    reading = filled(form, READING)
    try:
        table = visit.table(form)
    except Error as error:
        return _page(expert, None, reading, visit, error)
    output = visit.files.reserve_for(f"{expert.name}-forecast", "xlsx")
    task, back = partial(tasks.forecast, title(expert), table.path, output, reading), address_of(expert.name)
    retry = partial(_page, expert, table, reading)
    return visit.start(f"Forecasting {table.name} with {expert.name}", task, f"{back}/forecast", retry)


def _page(
    expert: Expert, table: Held | None, chosen: Mapping[str, str], visit: Visit, problem: Problem = ""
) -> Response:
    """With the forecast after the stored history, where that is enough to make one."""
    if not isinstance(expert, Forecaster):
        raise HTTPException(404, f"{expert.name} is not a forecaster.")
    try:
        blocks = visit.jobs.result(partial(tasks.forecast, title(expert), None, None, {})).blocks
        lacking = ""
    except Error as error:
        blocks, lacking = [], str(error)
    return visit.expert_page(expert, "forecast", problem, table=table, chosen=chosen, blocks=blocks, lacking=lacking)
