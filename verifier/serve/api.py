"""The HTTP API. Each route's docstring is its description in OpenAPI."""

import json
from typing import Any

from fastapi import APIRouter, Request, Response

from verifier.documents import Document, Fault
from verifier.report.entries import RELEASE
from verifier.serve import schemas
from verifier.serve.service import TheService
from verifier.serve.uploads import read_upload, upload_schema

_REFUSALS = {
    401: "The server has a token, and the request does not carry it",
    403: "The request comes from another site, or names another host",
    413: "The body is past the limit",
    422: "The body or an option is not valid",
    500: "The model or the machine failed",
    503: "The queue is full; Retry-After says when to try again",
}
_REFUSED: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": cause} for status, cause in _REFUSALS.items()
}
router = APIRouter()


def as_json(**fields: object) -> Response:
    """In ASCII, since a name from a file can hold a lone surrogate."""
    return Response(json.dumps(fields), media_type="application/json")


@router.post("/v1/check", response_model=schemas.CheckAnswer, responses=_REFUSED)
async def check(body: schemas.CheckRequest, request: Request, service: TheService) -> Response:
    """A verdict for each text, at a stated false-alarm rate."""
    documents = (Document(row, text, f"texts[{row}]") for row, text in enumerate(body.texts))
    entries = service.entries(request, documents, service.checker_with(body))
    return as_json(results=[entry.as_json() async for entry in entries])


@router.post(
    "/v1/files", response_model=schemas.FilesAnswer, responses=_REFUSED, openapi_extra=upload_schema()
)
async def files(request: Request, service: TheService) -> Response:
    """A verdict for each document in the files. A file's name tells its kind."""
    upload = await read_upload(request)
    checker = service.checker_with(upload.options)
    found = await service.read(upload.files, upload.options.text_column)
    results, unreadable = [], []
    async for outcome in service.outcomes(request, found, checker):
        if isinstance(outcome, Fault):
            unreadable.append({"source": outcome.place, "cause": outcome.cause})
        else:
            results.append(outcome.as_json())
    return as_json(results=results, unreadable=unreadable)


@router.post("/v1/score", response_model=schemas.ScoreAnswer, responses=_REFUSED)
async def score(body: schemas.ScoreRequest, request: Request, service: TheService) -> Response:
    """The probability that a machine wrote each text, at even prior odds. No error rate holds for it."""
    scores = [each async for each in service.answers(request, service.verifier.score, body.texts, len)]
    return as_json(results=[{"id": row, "score": each} for row, each in enumerate(scores)])


@router.post("/v1/compare", response_model=schemas.CompareAnswer, responses=_REFUSED)
async def compare(body: schemas.CompareRequest, request: Request, service: TheService) -> Response:
    """Given that one text of a pair is human and one is not, the probability that it is the second."""
    answers = await service.compare(request, body.pairs)
    return as_json(results=[{"id": row, "is_human": each} for row, each in enumerate(answers)])


@router.get("/healthz")
async def health(service: TheService) -> dict[str, str]:
    """Answers once the model is loaded, with the release and the model's fingerprint."""
    return {"status": "ok", "version": RELEASE, "model": service.verifier.fingerprint}
