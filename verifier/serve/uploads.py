"""Reads a multipart upload in memory."""

from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.formparsers import MultiPartException, MultiPartParser

from verifier.errors import VerifierError
from verifier.serve.schemas import FileOptions
from verifier.verdicts.calibration import Calibration

_REMEDY = "send multipart/form-data, with each file as a part named files"


class _InMemoryParser(MultiPartParser):
    spool_max_size = 0  # no limit; by default a file past 1 MB goes to a temporary folder


@dataclass(frozen=True)
class Upload:
    files: list[tuple[str, bytes]]
    options: FileOptions


async def read_upload(request: Request) -> Upload:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(422, f"This is no upload; {_REMEDY}.")
    try:
        form = await _InMemoryParser(request.headers, request.stream()).parse()
    except MultiPartException as error:
        raise HTTPException(422, error.message) from error
    files: list[tuple[str, bytes]] = []
    fields: dict[str, object] = {}
    try:
        for name, part in form.multi_items():
            value = part if isinstance(part, str) else await part.read()
            if name == "files" and not isinstance(part, str) and isinstance(value, bytes):
                files.append((part.filename or "", value))
            elif name == "calibration":
                fields[name] = Calibration.parse(value.encode() if isinstance(value, str) else value, name)
            else:
                fields[name] = value
        if not files:
            raise HTTPException(422, f"The upload has no file; {_REMEDY}.")
        return Upload(files, FileOptions.model_validate(fields))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    except VerifierError as error:
        raise HTTPException(422, str(error)) from error
    finally:
        await form.close()


def upload_schema() -> dict[str, object]:
    """For OpenAPI, which cannot infer it from a body that we parse ourselves."""
    file = {"type": "string", "format": "binary"}
    properties = {
        "files": {"type": "array", "items": file, "description": "Any files that verifier check reads."},
        **FileOptions.model_json_schema()["properties"],
        "calibration": file | {"description": "A file that verifier calibrate wrote."},
    }
    schema = {"type": "object", "required": ["files"], "properties": properties}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
