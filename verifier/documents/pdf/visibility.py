"""Tells which of a page's runs a reader can see. Where colours leave a doubt, the page is drawn."""

from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_float, c_int, c_uint
from typing import Any

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix, raw

from verifier.documents.pdf.runs import Box, Run, address
from verifier.documents.seen import LEAST_CONTRAST, LEAST_POINTS, WHITE, Colour, blend

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_LEAST_ADVANCE = 0.5  # points a character
_MOST_STAMPED_ON_A_SCAN = 300  # characters
_LONGEST_SIDE = 1200  # pixels


def split_visible(page: pypdfium2.PdfPage, runs: Sequence[Run]) -> tuple[list[Run], list[Run]]:
    """The runs that show, and those that do not."""
    drawing, sheet = _Drawing(page), page.get_bbox()
    legible = [run for run in runs if _is_legible(run) and _overlap(run.box, sheet)]
    painted: list[Run] = []
    unpainted: list[Run] = []
    doubtful: list[Run] = []
    for run in legible:
        *colour, opacity = _fill(run.drawn_by)
        if not opacity or raw.FPDFTextObj_GetTextRenderMode(run.drawn_by) in _UNPAINTED:
            unpainted.append(run)
            continue
        painted.append(run)
        if opacity < LEAST_CONTRAST or drawing.may_hide(run, tuple(colour)):
            doubtful.append(run)
    shown = set(map(id, painted)) - set(map(id, drawing.without_effect(doubtful)))
    shown |= set(map(id, drawing.recognised(unpainted, painted)))
    return [run for run in runs if id(run) in shown], [run for run in runs if id(run) not in shown]


def _is_legible(run: Run) -> bool:
    letters = len(run.text.strip())
    return run.points >= LEAST_POINTS and (letters < 8 or run.right - run.left > _LEAST_ADVANCE * letters)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _under(boxes: NDArray[np.float64], run: Run) -> NDArray[np.bool_]:
    x, y = (run.box[0] + run.box[2]) / 2, (run.box[1] + run.box[3]) / 2
    return (boxes[:, 0] <= x) & (x <= boxes[:, 2]) & (boxes[:, 1] <= y) & (y <= boxes[:, 3])


def _fill(drawn: Any) -> tuple[int, ...]:
    """Red, green, blue and opacity."""
    channels = [c_uint(255) for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(drawn, *channels)
    return tuple(channel.value for channel in channels)


class _Drawing:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page
        self._texts: list[Any] = []
        self._order: dict[int, int] = {}
        images, shapes = [], []
        top_level = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page.raw)))
        for order, (drawn, kind, matrix) in enumerate(_objects(top_level, PdfMatrix())):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts.append(drawn)
                self._order[address(drawn)] = order
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                images.append(_bounds(drawn, matrix))
            elif kind == raw.FPDF_PAGEOBJ_PATH and _is_filled(drawn):
                shapes.append((*_bounds(drawn, matrix), *_fill(drawn)[:3], order))
        self._images = np.array(images, float).reshape(-1, 4)
        self._shapes = np.array(shapes, float).reshape(-1, 8)  # box, colour, order

    def may_hide(self, run: Run, colour: Colour) -> bool:
        """Whether it is white, or has a shape of its colour behind it, or any shape on top."""
        if blend(colour, WHITE):
            return True
        if not len(self._shapes):
            return False
        shapes = self._shapes[_under(self._shapes, run)]
        is_alike = np.abs(shapes[:, 4:7] - colour).max(axis=1) < LEAST_CONTRAST
        return bool((is_alike | (shapes[:, 7] > self._order.get(address(run.drawn_by), 0))).any())

    def without_effect(self, runs: Sequence[Run]) -> list[Run]:
        """Those that leave the page as it is without any text."""
        if not runs:
            return []
        for drawn in self._texts:
            raw.FPDFPageObj_SetIsActive(drawn, False)
        bare = self._render()
        for run in runs:
            raw.FPDFPageObj_SetIsActive(run.drawn_by, True)
        difference = np.abs(self._render().to_numpy().astype(np.int16) - bare.to_numpy()).max(axis=2)
        to_pixel = bare.get_posconv(self._page).to_bitmap

        def shows(run: Run) -> bool:
            corners = np.array([to_pixel(*run.box[:2]), to_pixel(*run.box[2:])]).clip(0)
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            middle = slice(
                top + (bottom - top) // 4, bottom - (bottom - top) // 6 + 1
            )  # clear of other lines
            return bool(difference[middle, left : right + 1].max(initial=0) >= LEAST_CONTRAST)

        return [run for run in runs if not shows(run)]

    def recognised(self, unpainted: Sequence[Run], painted: Sequence[Run]) -> list[Run]:
        """A scan's text lies unpainted on its picture. A picture that bears real text is a backdrop."""
        if not unpainted:
            return []
        stamped = sum(
            (len(run.text) * _under(self._images, run) for run in painted), np.zeros(len(self._images))
        )
        scans = self._images[stamped <= _MOST_STAMPED_ON_A_SCAN]
        return [run for run in unpainted if _under(scans, run).any()]

    def _render(self) -> pypdfium2.PdfBitmap:
        return self._page.render(scale=_LONGEST_SIDE / max(*self._page.get_size(), 1), draw_annots=False)


def _objects(level: Iterable[Any], matrix: PdfMatrix) -> Iterator[tuple[Any, int, PdfMatrix]]:
    """In the order of drawing, each with the matrix that leads from its form to the page."""
    for drawn in level:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(drawn, own)
            inside = [raw.FPDFFormObj_GetObject(drawn, i) for i in range(raw.FPDFFormObj_CountObjects(drawn))]
            yield from _objects(inside, PdfMatrix.from_raw(own).multiply(matrix))
        else:
            yield drawn, kind, matrix


def _bounds(drawn: Any, matrix: PdfMatrix) -> Box:
    sides = [c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    box: Box = matrix.on_rect(*(side.value for side in sides))
    return box


def _is_filled(path: Any) -> bool:
    mode = c_int()
    return bool(raw.FPDFPath_GetDrawMode(path, mode, c_int()) and mode.value)
