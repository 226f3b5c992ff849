"""Errors as pages, or as JSON for programs. The consulting link is told nothing about the server or its files."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nnes.errors import Error, FactError, RecipeError, TableError, UsageError
from nnes.urls import without_password
from nnes.web.experts import NotFoundError
from nnes.web.pages import page
from nnes.web.schemas import LONGEST_FACT

BAD_INPUT = (FactError, RecipeError, TableError, UsageError)
LONGEST_MESSAGE = 2000  # characters; a message can quote what was sent
TITLES = {401: "You need a link", 403: "Not allowed", 404: "Not found", 413: "Too large"}
UNAVAILABLE = (
    "This expert cannot be consulted just now. Tell its owner, who will find the cause in the server's window."
)
INCOMPLETE = "The form or the address was incomplete. Go back, and try again."
NOT_JSON = "The body must be a JSON object, sent with the header 'Content-Type: application/json'."
NOT_A_FACT = f"A fact is a finite number, a text of up to {LONGEST_FACT:,} characters, a list of texts, or null"

log = logging.getLogger("uvicorn.error")


def is_api(request: Request) -> bool:
    return request.scope["path"].startswith("/api/")


def refusal(request: Request, status: int, message: str) -> Response:
    message = message[:LONGEST_MESSAGE].encode(errors="replace").decode()
    if is_api(request):
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return Response(json.dumps({"error": message}), status, challenge, "application/json")
    return page(request, "error.html", status, title=TITLES.get(status, "That did not work"), message=message)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(Error)
    async def ours(request: Request, error: Error) -> Response:
        if isinstance(error, (NotFoundError, *BAD_INPUT)):
            return refusal(request, 404 if isinstance(error, NotFoundError) else 422, without_password(str(error)))
        if request.state.role == "owner":
            return refusal(request, 409, without_password(str(error)))
        log.warning("The consulting link was refused: %r", without_password(str(error)))
        return refusal(request, 503, UNAVAILABLE)

    @app.exception_handler(HTTPException)
    async def of_http(request: Request, error: HTTPException) -> Response:
        response = refusal(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def of_form(request: Request, error: RequestValidationError) -> Response:
        return refusal(request, 422, _described(error.errors()[0]) if is_api(request) else INCOMPLETE)

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        return refusal(request, 500, "Something unforeseen went wrong. The server's window shows where.")


def _described(fault: Mapping[str, Any]) -> str:
    """pydantic's fault, in words. Where no type of fact fits, it names the first that it tried, `int`."""
    place = list(map(str, fault["loc"][1:]))
    if fault["type"] == "json_invalid" or not place:
        return NOT_JSON
    if fault["type"] == "int_type":
        return f"{'.'.join(place[:-1])}: {NOT_A_FACT}."
    return f"{'.'.join(place)}: {fault['msg']}."
