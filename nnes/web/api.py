"""The JSON API. Each route gives what the command of the same name gives under --json."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError

from nnes.errors import KnowledgeError, UsageError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.inference import Inference
from nnes.operations.browsing import ExpertSummary
from nnes.operations.forecasting import outlook
from nnes.views.expert_summary import summary_data
from nnes.views.forecasts import forecast_data
from nnes.web import schemas
from nnes.web.interviews import resume
from nnes.web.predictions import forecasts, predictions
from nnes.web.site import NamedExpert, ThisSite, Visitor, named_expert

NO_HISTORY = "This token opens no stored readings. Send the latest to forecast, or give ask the earlier values."
GUARDED: dict[str, Any] = {
    "openapi_extra": {"security": [{"token": []}]},
    "responses": {"4XX": {"model": schemas.Refusal, "description": "Refused"}},
}

router = APIRouter()


class AskRoute(APIRoute):
    """Calls `ask` directly. FastAPI's general way of gathering a route's arguments takes as long as an answer does."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            try:
                body = schemas.AskRequest.model_validate_json(await request.body())
            except ValidationError as error:
                faults = [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
                raise RequestValidationError(faults) from None
            return await ask(request, request.path_params["name"], body)

        return handle


async def ask(request: Request, name: str, body: schemas.AskRequest) -> Response:
    """Answer one case, from all or some of its facts."""
    expert = await named_expert(request, name)
    # Handing work to a thread takes longer than a plain answer does, so only slow work goes to one.
    if body.explain or len(body.facts) < len(expert.attributes) or None in body.facts.values():
        return _json(await run_in_threadpool(_answer_data, expert, body))
    return _json(_answer_data(expert, body))


router.add_api_route(
    "/api/experts/{name:path}/ask",
    ask,
    methods=["POST"],
    response_model=schemas.Answer,
    route_class_override=AskRoute,
    **GUARDED,
)


def _answer_data(expert: Expert, body: schemas.AskRequest) -> dict[str, Any]:
    with _needing_history(expert):
        answer = expert.ask(body.facts)
    return answer.as_dict() | {"reasons": answer.reasons.as_dict()} if body.explain else answer.as_dict()


@router.post("/api/experts/{name:path}/consult", response_model=schemas.ConsultReply, **GUARDED)
def consult(expert: NamedExpert, body: schemas.ConsultRequest) -> Response:
    """One step of an interview: the next question, and the answer so far. The server keeps no state."""
    replies = tuple((name, _hashable(fact)) for name, fact in body.facts.items())
    talk = resume(expert, (), replies)
    question, answer = talk.next_question(), Inference.as_dict(talk.answer) | {"most_helpful": talk.most_helpful}
    return _json({"question": question and asdict(question), "answer": answer})


def _hashable(fact: Any) -> Any:
    """Facts are keys of a cache, where true would pass for 1."""
    return tuple(fact) if isinstance(fact, list) else str(fact) if isinstance(fact, bool) else fact


@router.post("/api/experts/{name:path}/predict", response_model=schemas.PredictReply, **GUARDED)
def predict(expert: NamedExpert, body: schemas.PredictRequest) -> Response:
    """Answer many cases, as the rows of a table. A value that cannot be used counts as unknown, with a note."""
    answers = forecasts(expert, body.cases) if isinstance(expert, Forecaster) else predictions(expert, body.cases)
    return _json({"answers": answers})


@router.post("/api/experts/{name:path}/forecast", response_model=dict[str, Any], **GUARDED)
def forecast(expert: NamedExpert, body: schemas.ForecastRequest) -> Response:
    """A forecaster's next steps, after the readings that are sent, or else after its stored ones."""
    if not isinstance(expert, Forecaster):
        raise UsageError(f"{expert.name} is not a forecaster. Use ask or predict.")
    with _needing_history(expert):
        return _json(forecast_data(outlook(expert, body.readings or None)))


@contextmanager
def _needing_history(expert: Expert) -> Iterator[None]:
    """To ask a forecaster for a history that it does not have is the request's fault, not the server's."""
    try:
        yield
    except KnowledgeError:
        if expert.cases is None:
            raise UsageError(NO_HISTORY) from None
        raise


@router.get("/api/experts", response_model=list[dict[str, Any]], **GUARDED)
def list_experts(site: ThisSite, role: Visitor) -> Response:
    """The experts that the token opens, each at its current version."""
    return _json([asdict(each) for each in site.experts.listed(role)])


@router.get("/api/experts/{name:path}", response_model=dict[str, Any], **GUARDED)
def show(expert: NamedExpert, site: ThisSite) -> Response:
    """What an expert knows, and how good it is."""
    (stored,) = (each for each in site.kb.versions(expert.name) if each.version == expert.version)
    return _json(summary_data(ExpertSummary(expert, stored.created, stored.current, expert.importance())))


@router.get("/health")
@router.get("/api/health", include_in_schema=False)
async def health() -> dict[str, str]:
    """Whether the server is up. It needs no token."""
    return {"status": "ok"}


def _json(data: Any) -> Response:
    """msgspec is many times as fast as FastAPI's own encoder. The hook is for NumPy's numbers."""
    return Response(msgspec.json.encode(data, enc_hook=lambda number: number.tolist()), media_type="application/json")
