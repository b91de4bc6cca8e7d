"""The page, and the routes that only its script uses.

The browser holds each document's row and report, and sends them back to have a download made of them.
"""

import asyncio
import io
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict
from functools import cache
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from verifier.documents import Document, Fault
from verifier.report.entries import RELEASE, Entry, Row
from verifier.report.folder import ReportFolder, page_name
from verifier.report.page import article, page, templates
from verifier.report.spreadsheet import spreadsheet
from verifier.serve.api import as_json
from verifier.serve.guard import MAX_BODY_BYTES, describe
from verifier.serve.schemas import Text
from verifier.serve.service import TheService

router = APIRouter(include_in_schema=False)


class Pasted(BaseModel):
    text: Text


class Pair(BaseModel):
    texts: tuple[Text, Text]


class Held(BaseModel):
    """What the browser holds of one document."""

    row: Row
    article: str | None = None


@cache
def _templates() -> Environment:
    loaders = [PackageLoader(package, "templates") for package in ("verifier.serve", "verifier.report")]
    return templates().overlay(loader=ChoiceLoader(loaders))


def _render(name: str, **values: object) -> str:
    return _templates().get_template(name).render(release=RELEASE, **values)


@router.get("/")
async def home(request: Request, service: TheService) -> Response:
    needs_token = request.app.state.needs_token
    return HTMLResponse(
        _render("home.html", checker=service.checker, needs_token=needs_token, max_bytes=MAX_BODY_BYTES)
    )


@router.get("/docs")
async def docs(request: Request) -> Response:
    """FastAPI's own would load its script from another site."""
    return HTMLResponse(_render("docs.html", description=request.app.openapi()))


@router.get("/report.css")
async def report_style() -> Response:
    return Response(_render("style.css"), media_type="text/css")


@router.post("/page/text")
async def pasted(body: Pasted, request: Request, service: TheService) -> Response:
    [entry] = [each async for each in service.entries(request, [_pasted("Pasted text", body.text)])]
    return as_json(**await _shown(entry))


@router.post("/page/pair")
async def pair(body: Pair, request: Request, service: TheService) -> Response:
    documents = list(map(_pasted, ("Text A", "Text B"), body.texts))
    entries = [entry async for entry in service.entries(request, documents)]
    unjudged = [entry for entry in entries if not entry.result.standard]
    [first_is_machine] = [None] if unjudged else await service.compare(request, [body.texts])
    return as_json(
        summary=_render("comparison.html", first_is_machine=first_is_machine, unjudged=unjudged),
        documents=[await _shown(entry) for entry in entries],
    )


@router.post("/page/file")
async def file(name: str, request: Request, service: TheService, text_column: str = "text") -> Response:
    """Lines of JSON: how many documents the file holds, and then each as it is checked."""
    found = await service.read([(name, await request.body())], text_column)

    async def lines() -> AsyncIterator[str]:
        yield json.dumps({"total": len(found)}) + "\n"
        try:
            async for outcome in service.outcomes(request, found):
                yield json.dumps(await _shown(outcome)) + "\n"
        except ClientDisconnect:
            return
        except Exception as error:
            yield json.dumps({"error": describe(error)}) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


@router.post("/page/refused")
async def refused(fault: Fault) -> Response:
    """The row of a file that could not be sent."""
    return as_json(**await _shown(fault))


@router.post("/page/spreadsheet")
def download_spreadsheet(rows: list[Row]) -> Response:
    return _download("verdicts.csv", spreadsheet(rows))


@router.post("/page/report")
def download_report(held: Held) -> Response:
    return _download(page_name(held.row), page([held.row], [Markup(held.article or "")]))


@router.post("/page/reports")
def download_reports(documents: Sequence[Held]) -> Response:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        folder = ReportFolder(archive.writestr)
        for held in documents:
            folder.add(held.row, Markup(held.article or ""))
        folder.finish()
    return _download("reports.zip", packed.getvalue())


def _pasted(name: str, text: str) -> Document:
    return Document(name, text, name)


async def _shown(outcome: Entry | Fault) -> dict[str, object]:
    row = Row.of(outcome)
    # A long document's report takes long enough to hold up every other request.
    html = await asyncio.to_thread(article, outcome) if isinstance(outcome, Entry) else None
    return {"row": asdict(row), "line": _render("line.html", row=row), "article": html}


def _download(name: str, contents: bytes) -> Response:
    """Never as a page of ours, since it holds what the browser sent."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(contents, headers=headers, media_type="application/octet-stream")
