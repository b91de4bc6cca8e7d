"""Tells which of a page's runs a reader can see. Where colours leave a doubt, the page is drawn."""

from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_float, c_int, c_uint
from functools import cached_property
from math import inf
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
_LEAST_SCANNED = 0.25  # of the page
_NOWHERE = (inf, inf, -inf, -inf)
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
    unseen = drawing.without_effect(doubtful)
    shown = set(map(id, painted)) - set(map(id, unseen))
    printed = [run for run in painted if id(run) in shown]
    shown |= set(map(id, drawing.recognised(unpainted, unseen, printed)))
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
        self._windows: dict[int, list[Box]] = {}
        images, shapes = [], []
        top_level = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page.raw)))
        for order, (drawn, kind, matrix, windows) in enumerate(_objects(top_level, PdfMatrix(), [])):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts.append(drawn)
                self._order[address(drawn)], self._windows[address(drawn)] = order, windows
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                images.append((*_bounds(drawn, matrix), order))
            elif kind == raw.FPDF_PAGEOBJ_SHADING or (kind == raw.FPDF_PAGEOBJ_PATH and _is_filled(drawn)):
                shapes.append((*_bounds(drawn, matrix), *_fill(drawn)[:3], order))
        self._images = np.array(images, float).reshape(-1, 5)  # box, order
        self._shapes = np.array(shapes, float).reshape(-1, 8)  # box, colour, order

    def may_hide(self, run: Run, colour: Colour) -> bool:
        """Whether it is white or clipped, or has a shape of its colour behind it, or anything on top."""
        windows = self._windows.get(address(run.drawn_by))
        is_clipped = windows and not _under(np.array(windows), run).all()
        if is_clipped or blend(colour, WHITE) or self._is_covered(self._images, run):
            return True
        if not len(self._shapes):
            return False
        behind = self._shapes[_under(self._shapes, run)]
        is_alike = np.abs(behind[:, 4:7] - colour).max(axis=1) < LEAST_CONTRAST
        return bool(is_alike.any()) or self._is_covered(behind, run)

    def _is_covered(self, objects: NDArray[np.float64], run: Run) -> bool:
        order = self._order.get(address(run.drawn_by), 0)
        return bool(len(objects) and (objects[_under(objects, run), -1] > order).any())

    def without_effect(self, runs: Sequence[Run]) -> list[Run]:
        """Those that leave the page as it is without any text."""
        if not runs:
            return []
        bare = self._bare.to_numpy()
        for run in runs:
            raw.FPDFPageObj_SetIsActive(run.drawn_by, True)
        difference = np.abs(self._render().to_numpy().astype(np.int16) - bare).max(axis=2)

        def shows(run: Run) -> bool:
            left, top, right, bottom = self._pixels(run)
            middle = slice(top + (bottom - top) // 4, bottom - (bottom - top) // 6)  # clear of other lines
            return bool(difference[middle, left:right].max(initial=0) >= LEAST_CONTRAST)

        return [run for run in runs if not shows(run)]

    def recognised(
        self, unpainted: Sequence[Run], unseen: Sequence[Run], printed: Sequence[Run]
    ) -> list[Run]:
        """OCR lays its text unpainted on a scan, or painted under it, and never where it is blank."""
        if not len(self._images) or not (unpainted or unseen):
            return []
        stamped = sum(
            (len(run.text) * _under(self._images, run) for run in printed), np.zeros(len(self._images))
        )
        scans = self._images[stamped <= _MOST_STAMPED_ON_A_SCAN]  # one that bears real text is a backdrop
        found = [run for run in unpainted if _under(scans, run).any()]
        area = (scans[:, 2:4] - scans[:, :2]).prod(axis=1).sum()
        is_scanned = area >= _LEAST_SCANNED * np.prod(self._page.get_size())
        if is_scanned and sum(len(run.text) for run in printed) <= _MOST_STAMPED_ON_A_SCAN:
            found += [run for run in unseen if self._is_covered(scans, run)]
        return list(filter(self._lies_on_ink, found))

    def _lies_on_ink(self, run: Run) -> bool:
        left, top, right, bottom = self._pixels(run)
        slack = bottom - top  # OCR places its words only roughly
        patch = self._bare.to_numpy()[
            max(top - slack, 0) : bottom + slack, max(left - slack, 0) : right + slack
        ]
        return bool(patch.size and np.ptp(patch, axis=(0, 1)).max() >= LEAST_CONTRAST)

    def _pixels(self, run: Run) -> tuple[int, int, int, int]:
        """Left, top, right and bottom; the last two lie just outside."""
        to_pixel = self._bare.get_posconv(self._page).to_bitmap
        corners = np.array([to_pixel(*run.box[:2]), to_pixel(*run.box[2:])]).clip(0)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0) + 1
        return left, top, right, bottom

    @cached_property
    def _bare(self) -> pypdfium2.PdfBitmap:
        """The page without its text, all of which this switches off."""
        for drawn in self._texts:
            raw.FPDFPageObj_SetIsActive(drawn, False)
        return self._render()

    def _render(self) -> pypdfium2.PdfBitmap:
        return self._page.render(scale=_LONGEST_SIDE / max(*self._page.get_size(), 1), draw_annots=False)


def _objects(
    level: Iterable[Any], matrix: PdfMatrix, outer: list[Box]
) -> Iterator[tuple[Any, int, PdfMatrix, list[Box]]]:
    """In the order of drawing, each with the matrix that leads from its form to the page, and its windows."""
    for drawn in level:
        kind = raw.FPDFPageObj_GetType(drawn)
        is_wanted = kind in (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_TEXT)
        windows = [*outer, *_windows(drawn, matrix)] if is_wanted else []
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(drawn, own)
            inside = [raw.FPDFFormObj_GetObject(drawn, i) for i in range(raw.FPDFFormObj_CountObjects(drawn))]
            yield from _objects(inside, PdfMatrix.from_raw(own).multiply(matrix), windows)
        else:
            yield drawn, kind, matrix, windows


def _windows(drawn: Any, matrix: PdfMatrix) -> Iterator[Box]:
    """For each path that clips it, where it is sure to show. Only a rectangle tells."""
    clip = raw.FPDFPageObj_GetClipPath(drawn)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count, x, y = raw.FPDFClipPath_CountPathSegments(clip, path), c_float(), c_float()
        corners = set()
        for index in range(count if count <= 5 else 0):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            corners.add((x.value, y.value))
        is_rectangle = len(corners) == 4 and all(len(set(axis)) == 2 for axis in zip(*corners, strict=True))
        yield matrix.on_rect(*min(corners), *max(corners)) if is_rectangle else _NOWHERE


def _bounds(drawn: Any, matrix: PdfMatrix) -> Box:
    sides = [c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    box: Box = matrix.on_rect(*(side.value for side in sides))
    return box


def _is_filled(path: Any) -> bool:
    mode = c_int()
    return bool(raw.FPDFPath_GetDrawMode(path, mode, c_int()) and mode.value)
