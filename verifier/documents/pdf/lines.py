"""Joins a page's runs into lines, without line numbers or the marks that point to notes."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from verifier.documents.pdf.runs import Box, Run
from verifier.documents.seen import is_note_mark

_BULLET = re.compile(r"^[\ue000-\uf8ff◦▪●■‣]\s*")
_TYPED_NUMBER = re.compile(r"(\d{1,5})\s+")


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    points: float
    left: float
    right: float
    baseline: float  # rises towards the top of the page
    is_level: bool = True  # with most of its page, unlike a watermark
    in_margin: bool = False  # nearer the top or bottom edge than text is usually set

    @property
    def width(self) -> float:
        return self.right - self.left


def commonest(weighted: Iterable[tuple[float, int]], default: float) -> float:
    counts: Counter[float] = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return counts.most_common(1)[0][0] if counts else default


def page_lines(runs: Sequence[Run], page: int, sheet: Box) -> list[Line]:
    rows: list[list[Run]] = []
    for run in runs:
        if rows and _continues(rows[-1][-1], run):
            rows[-1].append(run)
        else:
            rows.append([run])
    turn = commonest(((run.turn, len(run.text)) for run in runs), 0)
    margin = 0.07 * (sheet[3] - sheet[1])
    lines = []
    for row in filter(None, _without_line_numbers(rows)):
        points = commonest(((round(run.points, 1), len(run.text)) for run in row), 0)
        main = next(run for run in row if round(run.points, 1) == points or run is row[-1])
        left, right = min(run.left for run in row), max(run.right for run in row)
        in_margin = not turn and not sheet[1] + margin < main.baseline < sheet[3] - margin
        if text := _text_of(row, main):
            lines.append(Line(text, page, points, left, right, main.baseline, main.turn == turn, in_margin))
    return lines


def _continues(last: Run, run: Run) -> bool:
    return last.turn == run.turn and abs(last.baseline - run.baseline) < 0.65 * max(last.points, run.points)


def _text_of(row: list[Run], main: Run) -> str:
    def is_raised(run: Run) -> bool:
        return run.points < 0.9 * main.points and run.baseline > main.baseline + 0.15 * main.points

    pieces = [row[0].text, " " * is_raised(row[0])]  # a note's own number
    for last, run in pairwise(row):
        if run.left - last.right > 0.15 * main.points:  # PDFium may have ended its line here
            pieces.append(" ")
        if is_raised(run) and is_note_mark(run.text.strip(), "".join(pieces[-4:])):
            pieces.append(" " * run.text[-1:].isspace())
        else:
            pieces.append(run.text)
    whole = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _BULLET.sub("• ", " ".join(whole.split()))


def _without_line_numbers(rows: list[list[Run]]) -> Iterator[list[Run]]:
    """Drops the numbers that stand apart, beside the text."""
    words = [[run for run in row if not _is_number(run)] for row in rows]
    left = _edge(sorted(row[0].left for row in words if row))
    right = _edge(sorted((row[-1].right for row in words if row), reverse=True))
    for row, own in zip(rows, words, strict=True):
        if len(own) == len(row):
            yield row
            continue
        start = min([left, *(run.left - 0.5 * run.points for run in own)])
        end = max([right, *(run.right + 0.5 * run.points for run in own)])
        # Each digit may be a run of its own.
        rightwards = sorted(row, key=lambda run: run.left)
        before, after = list(takewhile(_is_number, rightwards)), list(takewhile(_is_number, rightwards[::-1]))
        dropped = {id(run) for run in before if before[-1].right < start}
        dropped |= {id(run) for run in after if after[-1].left > end}
        yield [run for run in row if id(run) not in dropped]


def _is_number(run: Run) -> bool:
    return run.text.strip().isdecimal()


def _edge(outermost_first: list[float]) -> float:
    """A running head or a stamp may stick out further than the text."""
    return outermost_first[min(3, len(outermost_first) // 5)] if outermost_first else math.nan


def without_typed_numbers(lines: list[Line]) -> list[Line]:
    """Drops the numbers that open nearly all lines and count them, as in a transcript."""
    found = [_TYPED_NUMBER.match(line.text) for line in lines]
    steps = sum(int(after[1]) == int(one[1]) + 1 for one, after in pairwise(found) if one and after)
    if steps < max(3, 0.7 * len(lines)):
        return lines
    return [
        replace(line, text=line.text[each.end() :]) if each else line
        for line, each in zip(lines, found, strict=True)
    ]
