"""Reads JSONL, plain or gzipped, one line at a time."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from verifier import limits
from verifier.documents.source import Source
from verifier.errors import VerifierError

_GZIP_MAGIC = b"\x1f\x8b"
_OPENING_BYTES = 1024
_SKIP_BYTES = 2**20
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*(\{|$)")
_NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"


@dataclass(frozen=True)
class Row:
    number: int
    fields: dict[str, Any]


@dataclass(frozen=True)
class BadLine:
    number: int
    cause: str
    opening: bytes = b""  # the line's first bytes, which may still show its id
    hides_the_rest: bool = False  # of the file


class _UnreadableFromHere(Exception):
    """No later line of the file can be read either."""


def at_line(path: Path, number: int, cause: str, unit: str = "line") -> str:
    """The sentence that tells the user of a fault in one line."""
    return f"{path}, {unit} {number}: {cause}."


def read_records(path: Path) -> Iterator[Row]:
    """Yield the object on each non-blank line, and raise VerifierError at the first bad one."""
    for line in read_lines(path):
        if isinstance(line, BadLine):
            raise VerifierError(at_line(path, line.number, line.cause))
        yield line


def read_lines(path: Source) -> Iterator[Row | BadLine]:
    """Yield, for each non-blank line, its object or the cause that it cannot be read.

    Lines end at "\\n" alone and count from 1. A file that cannot be opened raises OSError.
    """
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
        number, is_first = 1, True
        try:
            for raw in _raw_lines(stream):
                if line := _parse(raw, number, is_first):
                    yield line
                    is_first = False
                number += 1
        except _UnreadableFromHere as error:
            yield BadLine(number, str(error), hides_the_rest=True)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            cause = "the gzip data is damaged or cut short here; copy the file again"
            yield BadLine(number, cause, hides_the_rest=True)


def _raw_lines(stream: BufferedIOBase) -> Iterator[bytes]:
    """Yield each line, cut one byte past the limit."""
    unpacked = 0

    def read(size: int) -> bytes:
        nonlocal unpacked
        piece = stream.readline(size)
        unpacked += len(piece)
        if unpacked > limits.MAX_GZIP_BYTES and isinstance(stream, gzip.GzipFile):
            raise _UnreadableFromHere(
                f"the file unpacks to more than {limits.MAX_GZIP_BYTES:,} bytes; unpack or split it first"
            )
        return piece

    while piece := read(limits.MAX_LINE_BYTES + 1):
        yield piece
        while piece and not piece.endswith(b"\n"):
            piece = read(_SKIP_BYTES)


def _parse(raw: bytes, number: int, is_first: bool) -> Row | BadLine | None:
    def bad(cause: str) -> BadLine:
        return BadLine(number, cause, raw[:_OPENING_BYTES])

    if len(raw) > limits.MAX_LINE_BYTES:
        return bad(f"the line is longer than {limits.MAX_LINE_BYTES:,} bytes; split its text")
    try:
        text = raw.decode("utf-8-sig").rstrip()
    except UnicodeDecodeError:
        return bad(_NOT_UTF8)
    if not text:
        return None
    is_array = _ARRAY_OF_OBJECTS.match(text) is not None
    array_cause = "this is a JSON array; write one object a line, as jq -c '.[]' does"
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if is_array and is_first:
            raise _UnreadableFromHere(array_cause) from error
        return bad(_syntax_cause(error))
    except (RecursionError, ValueError):
        return bad("the JSON is nested too deeply or holds too long a number; remove that value")
    if isinstance(value, dict):
        return Row(number, value)
    return bad(array_cause if is_array else "this is not a JSON object; write one {...} a line")


def _syntax_cause(error: json.JSONDecodeError) -> str:
    if "\0" in error.doc:  # UTF-16 without a byte-order mark decodes, but to this
        return _NOT_UTF8
    problem = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    return f"this is not valid JSON ({problem}); write one whole object a line, with LF or CRLF line ends"
