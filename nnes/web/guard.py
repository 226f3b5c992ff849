"""The checks that every request passes before its body is read, and the headers that every response carries."""

from functools import lru_cache

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nnes.web.links import Role
from nnes.web.refusals import is_api, refusal
from nnes.web.site import OWNER_ONLY, Site

MEGABYTE = 1_000_000
LARGEST_BODY = 4 * MEGABYTE
LARGEST_UPLOAD = 100 * MEGABYTE  # on the owner's pages
OPEN_PATHS = ("/", "/health", "/api/health", "/openapi.json")  # these and /static hold nothing of any expert
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
NOT_STORED, REVALIDATED = (b"cache-control", b"no-store"), (b"cache-control", b"no-cache")
NEEDS_LINK = "Open the link that you were given. If it has been renewed since, ask the owner for the new one."
NEEDS_TOKEN = "Send the header 'Authorization: Bearer TOKEN', with a token that nnes serve printed."


class Guard:
    """ASGI middleware. It leaves the visitor's role in `request.state.role`."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site = app, site
        self._answers_to = lru_cache(maxsize=32)(site.address.answers_to)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, path = Request(scope), scope["path"]
        is_static, is_owners = path.startswith("/static/"), f"{path}/".startswith("/owner/")
        limit = LARGEST_UPLOAD if is_owners else LARGEST_BODY
        send = _with_headers(send, REVALIDATED if is_static else NOT_STORED)
        role = request.state.role = self._role(request)
        try:
            self._check_host(request)
            if role is None and not is_static and path not in OPEN_PATHS:
                raise HTTPException(401, NEEDS_TOKEN if is_api(request) else NEEDS_LINK)
            if is_owners and role != "owner":
                raise HTTPException(403, OWNER_ONLY)
            if request.method not in ("GET", "HEAD") and not is_api(request):
                self._check_origin(request)
            _check_size(int(request.headers.get("content-length", 0)), limit)
        except HTTPException as error:
            return await refusal(request, error.status_code, error.detail)(scope, receive, send)
        return await self.app(scope, _limited(receive, limit), send)

    def _role(self, request: Request) -> Role | None:
        """The API takes no cookie, so another site's page has nothing to borrow there."""
        if not is_api(request):
            return self.site.links.role_of_cookies(request.cookies)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return self.site.links.role_of_token(token.strip()) if scheme.lower() == "bearer" else None

    def _check_host(self, request: Request) -> None:
        if not self._answers_to(request.headers.get("host", "")):
            raise HTTPException(
                400, "This server does not answer to that name. Its owner can add it with --public-url."
            )

    def _check_origin(self, request: Request) -> None:
        """Browsers say which site a form came from, and no page can change that. Other programs say nothing."""
        sender, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
        host = request.headers["host"]
        own = (None, f"http://{host}", f"https://{host}", self.site.address.url)
        if sender not in (None, "same-origin", "none") or origin not in own:
            raise HTTPException(403, "This form came from another site, so nothing was done.")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"That is too large: the limit is {limit // MEGABYTE} MB. Send it in smaller parts.")


def _limited(receive: Receive, limit: int) -> Receive:
    """A body that is sent in chunks does not state its length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return counting


def _with_headers(send: Send, caching: tuple[bytes, bytes]) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), *HEADERS, caching]
        await send(message)

    return sending
