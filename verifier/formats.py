"""PAN's two line formats, and the ids that tie a case to its answer and its truth."""

import json
import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeGuard

CaseId = str | int | float
ABSTAIN = 0.5
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Format:
    name: str
    text_keys: tuple[str, ...]
    answer_key: str


PAIRS = Format("pairs", ("text1", "text2"), "is_human")  # PAN 2024
SINGLES = Format("single texts", ("text",), "label")  # PAN 2025 and 2026
FORMATS = (PAIRS, SINGLES)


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


def missing_key(key: str, fields: Mapping[str, Any]) -> str:
    return f'the key "{key}" is missing (the line has {quote(list(fields))}); add it or check its spelling'


def quote(value: object) -> str:
    """A user's value, short enough for a message."""
    pieces = json.JSONEncoder(ensure_ascii=False).iterencode(value)  # lazy: the value may be vast or deep
    text = "".join(islice(pieces, _LONGEST_QUOTE + 1))
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
