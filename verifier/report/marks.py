"""Cuts a text into the pieces that the page marks, greys or leaves plain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.text.skipped import Skipped
from verifier.verdicts.results import Passage, Result

# A line that the next one continues was only wrapped, and would look ragged on a narrow screen.
_WRAPPED_LINE = re.compile(r"(?<=[\w,;])\r?\n(?=[a-z])")


@dataclass(frozen=True)
class Piece:
    text: str
    kind: str = "plain"  # or "passage", or the kind of a skipped range


def pieces(text: str, result: Result) -> Iterator[Piece]:
    """They join up to the text. What was skipped was not judged, so it is never marked."""
    passages, start = list(reversed(result.passages)), 0
    for skipped in _joined(text, result.skipped):
        yield from _prose(text, start, skipped.start, passages)
        yield from _trimmed(text[skipped.start : skipped.end], skipped.kind)
        start = skipped.end
    yield from _prose(text, start, len(text), passages)


def _joined(text: str, skipped: Sequence[Skipped]) -> list[Skipped]:
    """Twelve references in a row get one label."""
    joined: list[Skipped] = []
    for each in skipped:
        if joined and joined[-1].kind == each.kind and not text[joined[-1].end : each.start].strip():
            joined[-1] = replace(joined[-1], end=each.end)
        else:
            joined.append(each)
    return joined


def _prose(text: str, start: int, end: int, passages: list[Passage]) -> Iterator[Piece]:
    """Pops each passage that ends by `end`; the earliest is last."""
    while passages and passages[-1].start < end:
        first, last = max(passages[-1].start, start), min(passages[-1].end, end)
        if first < last:
            yield Piece(_unwrapped(text[start:first]))
            yield from _trimmed(_unwrapped(text[first:last]), "passage")
            start = last
        if passages[-1].end > end:
            break
        passages.pop()
    yield Piece(_unwrapped(text[start:end]))


def _trimmed(text: str, kind: str) -> Iterator[Piece]:
    before, words, after = text.partition(text.strip()) if text.strip() else (text, "", "")
    return (piece for piece in (Piece(before), Piece(words, kind), Piece(after)) if piece.text)


def _unwrapped(text: str) -> str:
    return _WRAPPED_LINE.sub(" ", text)
