"""A page's text in runs: stretches of a line that one operator draws."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import addressof, c_double
from dataclasses import dataclass
from typing import Any

import pypdfium2
from pypdfium2 import raw

from verifier.documents.seen import LEAST_POINTS

Box = tuple[float, float, float, float]  # left, bottom, right, top

# PDFium joins the lines at most line-end hyphens, and leaves one of these in the hyphen's place.
_HYPHENS = str.maketrans("\x02\ufffe", "--", "\0")
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_GLYPH = re.compile(r"\S")


@dataclass
class Run:
    text: str  # with the white space after it
    drawn_by: Any  # PDFium's text object, valid while the page is open
    box: Box  # on the page
    points: float
    turn: int  # degrees; the next three are measured as if the page were turned to make the text level
    left: float
    right: float
    baseline: float


def address(drawn: Any) -> int:
    return addressof(drawn.contents) if drawn else 0


def read_runs(page: pypdfium2.PdfTextPage) -> Iterator[Run]:
    text = _characters(page)

    def object_at(index: int) -> int:
        return address(raw.FPDFText_GetTextObject(page.raw, index))

    for line in _LINE.finditer(text):
        first, last = line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip()) - 1
        # Asking about each character would take most of the time, and most lines are one run.
        if first <= last and object_at(first) == object_at(last):
            yield _measure(page, text[first : line.end()], first, last)
            continue
        glyphs = [glyph.start() for glyph in _GLYPH.finditer(text, line.start(), line.end())]
        at = 0
        while at < len(glyphs):
            own = object_at(glyphs[at])
            after = bisect_left(glyphs, True, at + 1, key=lambda index: object_at(index) != own)
            end = glyphs[after] if after < len(glyphs) else line.end()
            yield _measure(page, text[glyphs[at] : end], glyphs[at], glyphs[after - 1])
            at = after


def _characters(page: pypdfium2.PdfTextPage) -> str:
    """One for each of PDFium's indexes, so a character beyond U+FFFF may be in two halves."""
    text: str = page.get_text_range()
    count = page.count_chars()
    if len(text) == count:
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF)) for index in range(count))


def _measure(page: pypdfium2.PdfTextPage, text: str, first: int, last: int) -> Run:
    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    raw.FPDFText_GetMatrix(page.raw, first, matrix)
    raw.FPDFText_GetCharOrigin(page.raw, first, x, y)
    one, other = page.get_charbox(first, loose=True), page.get_charbox(last, loose=True)
    box = (min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3]))
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    along = [box[0] * cos + box[1] * sin, box[2] * cos + box[3] * sin]
    points = abs(raw.FPDFText_GetFontSize(page.raw, first) * (matrix.d * cos - matrix.c * sin))
    if points < LEAST_POINTS:  # a bitmap font states no true size
        _, bottom, _, top = page.get_charbox(first)
        points = 2 * (max(along) - min(along)) / (last - first + 1) if top - bottom > 2 else points
    drawn_by = raw.FPDFText_GetTextObject(page.raw, first)
    turn = round(math.degrees(angle) / 15) * 15 % 360 if math.isfinite(angle) else 0
    baseline = y.value * cos - x.value * sin
    return Run(text.translate(_HYPHENS), drawn_by, box, points, turn, min(along), max(along), baseline)
