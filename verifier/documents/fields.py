"""What a row of JSONL, CSV or Parquet must hold, and the causes that it does not."""

import json
import math
from collections.abc import Container, Mapping
from itertools import islice
from typing import Any, TypeGuard

from verifier import limits

CaseId = str | int | float
_LONGEST_QUOTE = 80


def is_id(value: object) -> TypeGuard[CaseId]:
    return type(value) in (str, int) or (isinstance(value, float) and math.isfinite(value))


def id_fault(fields: Mapping[str, Any], taken: Container[CaseId]) -> str | None:
    """Why this line's id cannot be used, if it cannot."""
    if "id" not in fields:
        return missing_key("id", fields)
    if not is_id(fields["id"]):
        return f'"id" is {quote(fields["id"])}; make it a string or a number'
    if fields["id"] in taken:
        return f"the id {quote(fields['id'])} is a duplicate; give each line its own"
    return None


def text_fault(fields: Mapping[str, Any], key: str) -> str | None:
    """Why the text under `key` cannot be used, if it cannot."""
    if key not in fields:
        return missing_key(key, fields)
    if not isinstance(fields[key], str):
        return f'"{key}" is {quote(fields[key])}; make it a string'
    return length_fault(len(fields[key]), f'"{key}"')


def length_fault(characters: int, name: str = "the text") -> str | None:
    if characters > limits.MAX_TEXT_CHARACTERS:
        return f"{name} is longer than {limits.MAX_TEXT_CHARACTERS:,} characters; split it"
    return None


def missing_key(key: str, fields: Mapping[str, Any]) -> str:
    return f'the key "{key}" is missing (the line has {quote(list(fields))}); add it or check its spelling'


def quote(value: object) -> str:
    """A user's value, short enough for a message."""
    pieces = json.JSONEncoder(ensure_ascii=False).iterencode(value)  # lazy: the value may be vast or deep
    text = "".join(islice(pieces, _LONGEST_QUOTE + 1))
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
