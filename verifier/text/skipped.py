"""A range of a document that is not its writer's running prose."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "cover", "heading", "contents", "references", "footnote", "quotation", "table", "code", "formula",
    "caption", "address", "url", "signature",
]  # fmt: skip


@dataclass(frozen=True, order=True)
class Skipped:
    start: int
    end: int
    kind: Kind


def blank(text: str, skipped: Iterable[Skipped]) -> str:
    """`text` with white space for each range, so that all else keeps its place. Ranges come in order."""
    pieces, start = [], 0
    for each in skipped:
        pieces += [text[start : each.start], ("\n" if each.kind != "url" else " ") * (each.end - each.start)]
        start = each.end
    return "".join([*pieces, text[start:]])
