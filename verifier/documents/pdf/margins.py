"""Parts the running text from heads, feet, page numbers, watermarks and footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from verifier.documents.pdf.lines import Line

Page = list[Line]

_PAGE_NUMBER = re.compile(r"[-–—(\[ ]*(?:\w{1,6}\.? )?#(?: ?(?:\w{2,3}|/) ?#)?[-–—)\] ]*|[ivx]{1,5}")
_NAMED_NUMBER = re.compile(r"(?i)(?:\bpage|\bp\.|[|•·]) (\d+)(?:(?: of |/| / )\d+)?$|^(?:page )?(\d+) [|•·]")
_NOTE_OPENING = re.compile(r"[\d*†‡]|\[\d|[ivx]+ ?[A-Z]")
_PROSE = re.compile(r"^[a-z]|[.,:;?!\"'”’]\)?$")
_MOST_LINES = 4  # of a running head
_NEAR = 2  # pages: heads alternate, and change with the chapter


def without_margins(pages: Sequence[Page], leading: float) -> list[Page]:
    """`leading` is the usual distance between lines, in ems."""
    places: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    edges = [edge for page in pages for edge in _edges(page)]
    slanted = [line for page in pages for line in page if not line.is_level]
    for line in chain(slanted, *edges):
        places[_shape(line), line.page].append(line.baseline)

    def recurs(line: Line) -> bool:
        others = (line.page + step for step in range(-_NEAR, _NEAR + 1) if step)
        shape = _shape(line)
        return any(abs(line.baseline - y) < 3 for other in others for y in places.get((shape, other), ()))

    dropped = set(filter(recurs, slanted))
    heights = {round(edge[0].baseline) for edge in edges if recurs(edge[0])}
    for edge in edges:
        count = next((i for i, line in enumerate(edge) if not (recurs(line) or _is_number(line))), len(edge))
        apart = [i for i in range(1, len(edge)) if _is_apart(edge[i - 1], edge[i], leading)]
        if count > _MOST_LINES:  # the pages themselves are alike
            count = apart[0] if apart else 0
        elif not count and apart and _is_lone_head(edge[: apart[0]], edge[apart[0] :], heights):
            count = apart[0]
        dropped.update(edge[:count])
    return [[line for line in page if line not in dropped] for page in pages]


def _shape(line: Line) -> str:
    return re.sub(r"\d+", "#", line.text)


def _edges(page: Page) -> Iterator[Page]:
    """The outermost lines at the top and at the bottom, from the edge inwards."""
    downwards = sorted((line for line in page if line.is_level), key=lambda line: -line.baseline)
    if downwards:
        yield downwards[: _MOST_LINES + 1]
        yield downwards[::-1][: _MOST_LINES + 1]


def _is_number(line: Line) -> bool:
    if not _PAGE_NUMBER.fullmatch(_shape(line)):
        return False
    number = re.search(r"\d+", line.text)
    is_bare = not any(map(str.isalpha, line.text)) or number is None
    return (
        is_bare
        or (number is not None and number[0] == str(line.page))
        or line.text.lower().startswith("page")
    )


def _is_apart(outer: Line, inner: Line, leading: float) -> bool:
    return abs(outer.baseline - inner.baseline) > min(1.3 * leading, 2.6) * min(outer.points, inner.points)


def _is_lone_head(lines: Page, further_in: Page, heights: set[int]) -> bool:
    """In a short document a head may stand once, so only its place and its page's number can tell."""
    outer, inner = lines[0], further_in[0]
    is_named = any(map(_names_its_page, lines))
    is_numbered = is_named or any(line.text.endswith(f" {line.page}") for line in lines)
    longest = 70 if is_numbered else 0.75 * max(len(line.text) for line in further_in)
    if any(_PROSE.search(line.text) or len(line.text) > longest for line in lines):
        return False
    if all(line.in_margin for line in lines) and not inner.in_margin:
        return True
    if outer.points > 1.05 * inner.points:
        return False
    if outer.page == 1 or outer.baseline < inner.baseline:  # or else "Assignment 1", or the text's last line
        is_flush_right = outer.right > max(line.right for line in further_in) - outer.points
        return is_named or (is_numbered and is_flush_right and outer.left > inner.left + 4 * outer.points)
    return is_numbered or round(outer.baseline) in heights or inner.text[0].islower()


def _names_its_page(line: Line) -> bool:
    found = _NAMED_NUMBER.search(line.text)
    return found is not None and str(line.page) in found.groups()


def split_footnotes(pages: Sequence[Page], body_points: float) -> tuple[list[Line], list[Line]]:
    """The running text, and the smaller type below it that opens with a note's number."""
    body: list[Line] = []
    notes: list[Line] = []
    for page in pages:
        large = [line for line in page if line.points > 0.93 * body_points]
        foot = sorted(_below(large, page), key=lambda line: -line.baseline)
        runs_on = foot and notes and notes[-1].page == foot[0].page - 1 and not notes[-1].text.endswith(".")
        first = (
            0 if runs_on else next((i for i, line in enumerate(foot) if _NOTE_OPENING.match(line.text)), None)
        )
        taken = set() if first is None else set(foot[first:])
        body += [line for line in page if line not in taken]
        notes += [line for line in page if line in taken]
    return body, notes


def _below(large: Page, page: Page) -> Iterator[Line]:
    """The lines under all of `large` in their half of the page, which may be a column."""
    if not large:
        return
    middle = (min(line.left for line in page) + max(line.right for line in page)) / 2
    floors = [
        min((line.baseline for line in half), default=large[-1].baseline)
        for half in ([x for x in large if x.left < middle], [x for x in large if x.right > middle])
    ]
    yield from (line for line in page if line.baseline < floors[line.left >= middle] - 1)
