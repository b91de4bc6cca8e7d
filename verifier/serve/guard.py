"""Decides, before a body is read, whether a request is served. It also keeps texts out of the log."""

import secrets
import traceback
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verifier import limits
from verifier.progress import say

MAX_BODY_BYTES = limits.MAX_FILE_BYTES
# The queue: requests that are being read or answered, and what their bodies hold together.
MAX_REQUESTS, MAX_QUEUED_BYTES = 64, 4 * MAX_BODY_BYTES
RETRY_SECONDS = 2
_HEADERS = {
    # The charts' geometry is in style attributes, which can load nothing under this policy.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status, headers)


def describe(error: Exception) -> str:
    """For the client. The log gets only the kind and the place, since a message may quote a text."""
    where = traceback.extract_tb(error.__traceback__)[-1]
    say(f"A request failed with {type(error).__name__} at {where.filename}, line {where.lineno}.")
    return f"The server failed ({type(error).__name__}: {error})"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._queued: dict[object, int] = {}  # each request's bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started, ticket, received = False, object(), 0

        async def send_guarded(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _too_large())
            if ticket in self._queued:
                self._queued[ticket] = max(self._queued[ticket], received)  # it may have declared no length
            return message

        headers = Headers(scope=scope)
        refused = self._from_another_site(headers)
        # The page and the descriptions hold nothing private, and cost nothing.
        if not refused and scope["method"] not in ("GET", "HEAD"):
            refused = self._without_token(headers) or self._admit(
                ticket, int(headers.get("content-length", 0))
            )
        try:
            await (refused or self._app)(scope, receive_counted, send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            cause = describe(error)
            if not has_started:
                await refusal(500, cause)(scope, receive, send_guarded)
        finally:
            self._queued.pop(ticket, None)

    def _from_another_site(self, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        # A site can point its own name at loopback, but cannot learn a token.
        if self._token is None and not is_loopback(_host_name(host)):
            return refusal(
                403, "This server answers only as localhost; to use another name, give it a token."
            )
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "This server does not answer pages of other sites.")
        return None

    def _without_token(self, headers: Headers) -> Response | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token is None or (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self._token.encode())
        ):
            return None
        cause = "This server needs its token; send the header Authorization: Bearer TOKEN."
        return refusal(401, cause, {"WWW-Authenticate": "Bearer"})

    def _admit(self, ticket: object, size: int) -> Response | None:
        if size > MAX_BODY_BYTES:
            return refusal(413, _too_large())
        if len(self._queued) >= MAX_REQUESTS or sum(self._queued.values()) + size > MAX_QUEUED_BYTES:
            return refusal(503, "The queue is full; try again shortly.", {"Retry-After": str(RETRY_SECONDS)})
        self._queued[ticket] = size
        return None


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _too_large() -> str:
    return f"The request is larger than {MAX_BODY_BYTES:,} bytes; send less at a time."
