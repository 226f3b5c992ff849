"""Teaching an uploaded table."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter, Response

from nnes.errors import Error
from nnes.expert import Expert
from nnes.web.owner import tasks
from nnes.web.owner.context import READING, Form, Owner, Problem, Visit, address_of, filled
from nnes.web.owner.files import Held
from nnes.web.site import NamedExpert

router = APIRouter()


@router.get("/experts/{name}/teach")
def teach_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(expert, None, {}, visit)


@router.post("/experts/{name}/teach")
def teach(expert: NamedExpert, form: Form, visit: Owner) -> Response:
    chosen = filled(form, ("match", "key", *READING))
    try:
        table = visit.table(form)
    except Error as error:
        return _page(expert, None, chosen, visit, error)
    retry, match = partial(_page, expert, table, chosen), chosen.get("match")
    if match == "key" and "key" not in chosen:
        return retry(visit, "Choose the column for `key=`.")
    options = filled(form, READING) | {"append": match == "append", "key": chosen["key"] if match == "key" else None}
    task = partial(tasks.teach, expert.name, table.path, options)
    return visit.start(f"Teaching {table.name} to {expert.name}", task, f"{address_of(expert.name)}/teach", retry)


def _page(
    expert: Expert, table: Held | None, chosen: Mapping[str, str], visit: Visit, problem: Problem = ""
) -> Response:
    targets = {target.name for target in expert.targets}
    keys = [*expert.record.ignored, *(name for name in expert.record.columns if name not in targets)]
    return visit.expert_page(expert, "teach", problem, table=table, chosen=chosen, keys=list(dict.fromkeys(keys)))
