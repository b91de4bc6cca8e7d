"""Where the server listens, and how it runs."""

import os
import socket
import sys
import webbrowser
from ipaddress import ip_address
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from verifier.errors import VerifierError
from verifier.serve.guard import is_loopback

SHORTEST_TOKEN = 16
_SECONDS_TO_CLOSE = 2


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Before the model loads, so that a port in use is named at once."""
    if token is None and not is_loopback(host):
        raise VerifierError(
            f"Other computers could reach --host {host}, so it needs a token; "
            f"set VERIFIER_TOKEN to a secret of at least {SHORTEST_TOKEN} characters."
        )
    if token is not None and (len(token) < SHORTEST_TOKEN or not all("!" <= each <= "~" for each in token)):
        raise VerifierError(
            f"A token is at least {SHORTEST_TOKEN} ASCII characters without spaces; choose another."
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise VerifierError(
            f"Cannot listen on port {port} of {host}: {error.strerror}; choose another --port or --host."
        ) from error
    # asyncio does this only for sockets that it made. Without it, each answer can wait 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    # No access log: a request's address can hold a file's name, and so a student's.
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
        )
    )


def open_in_browser(address: str) -> None:
    """Not without a desktop, where a text browser would take over the terminal."""
    if sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        Thread(target=webbrowser.open, args=[address], daemon=True).start()  # it may wait for the browser
