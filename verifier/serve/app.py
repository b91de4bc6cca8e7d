"""Puts the server together."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from verifier.report.entries import RELEASE, Checker
from verifier.serve import api, guard, page
from verifier.serve.service import Service


def create_app(checker: Checker, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="verifier",
        summary="Detects machine-written text.",
        version=RELEASE,
        docs_url=None,
        redoc_url=None,
        # It would hand exceptions and refused bodies to any OpenTelemetry exporter in the environment.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid},
    )
    app.state.service, app.state.needs_token = Service(checker), token is not None
    app.add_middleware(guard.Guard, token=token)
    app.include_router(api.router)
    app.include_router(page.router)
    app.mount("/static", StaticFiles(packages=[("verifier.serve", "static")]))
    return app


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """Without the value, which FastAPI would repeat, and which a client may well log."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    if place == "body" and isinstance(first["input"], bytes):
        return guard.refusal(422, "The body is not marked as JSON; send Content-Type: application/json.")
    return guard.refusal(422, f"{place}: {first['msg'].removeprefix('Value error, ')}.")
