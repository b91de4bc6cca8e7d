"""Finds paragraphs from the layout, and undoes their line breaks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from verifier.documents.pdf.lines import Line, commonest
from verifier.text.words import dictionary

_SENTENCE_END = re.compile(r"[.!?:…。！？][\"'”’»«“)\]]*$")
_ITEM = re.compile(r"• |\[\d{1,3}\] |\d{1,2}[.)] ")
_BROKEN_WORD = re.compile(r"\b([^\W\d]{1,40})-\n(?=([^\W\d]{1,40}))")
# A line may break without a space at a dash or a slash, and anywhere in Chinese or Japanese.
# Both patterns open with the line end, which makes the search quick.
_CLOSED_BREAK = re.compile(
    r"\n(?:(?<=\S[—–/]\n)|(?<=\w--\n)|(?=—\S)|(?<=[\u3000-\u9fff，]\n)(?=[\u3000-\u9fff]))"
)
_OPEN_BREAK = re.compile(r"\n(?:(?<![^\s-]-\n)|(?=(?:and|or|und|oder) |[^\w(\[\"'“‘]))")
_MOST_FULL_LINES_OF_A_COVER = 3


def usual_points(lines: Sequence[Line]) -> float:
    """The size of the running text. Notes may outweigh it, so it is the largest that is common."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.points] += len(line.text)
    common = max(sizes.values(), default=0) / 2
    return max((size for size, count in sizes.items() if count >= common), default=12)


def usual_leading(lines: Sequence[Line]) -> float:
    """The distance between the lines of a paragraph, in ems."""
    steps = [(round(_step(one, after), 2), one) for one, after in pairwise(lines) if one.page == after.page]
    inside = ((step, len(line.text)) for step, line in steps if 0.8 < step < 3.5 and not _ends_sentence(line))
    return commonest(inside, 1.2)


def paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    leading = usual_leading(lines)
    widths = sorted(line.width for line in lines for _ in range(0, len(line.text), 10))
    full_width = widths[len(widths) * 2 // 3] if widths else 0
    full_lines = Counter(line.page for line in lines if line.width > 0.7 * full_width)
    for block in _blocks(lines, leading):
        rights: dict[int, float] = {}
        columns = _columns(block)
        for column, line in zip(columns, block, strict=True):
            rights[column] = max(rights.get(column, line.right), line.right)
        start = 0
        for index, (one, after) in enumerate(pairwise(block)):
            right = rights[columns[index]]
            if right - one.left < 0.7 * full_width:  # all are short, as in an address
                right = one.left + full_width
            ends_cover = False
            if one.page != after.page and not _runs_on(one, after):
                ends_cover = full_lines[one.page] <= _MOST_FULL_LINES_OF_A_COVER
                if index == 0:  # a line alone does not show how far it could have gone
                    right = max(right, rights[columns[1]])
            if ends_cover or _ends_paragraph(one, after, right, columns[index] == columns[index + 1]):
                yield block[start : index + 1]
                start = index + 1
        yield block[start:]


def _step(one: Line, after: Line) -> float:
    return (one.baseline - after.baseline) / max(one.points, 1)


def _ends_sentence(line: Line) -> bool:
    return _SENTENCE_END.search(line.text[-8:]) is not None


def _runs_on(one: Line, after: Line) -> bool:
    return after.text[0].islower() and not _ends_sentence(one)


def _blocks(lines: Sequence[Line], leading: float) -> Iterator[list[Line]]:
    """Parts the lines where the type changes or space is left."""
    start = 0
    for index, (one, after) in enumerate(pairwise(lines), 1):
        is_spaced = one.page == after.page and _step(one, after) > leading + 0.25
        is_other_type = abs(one.points - after.points) > 0.07 * one.points
        if (is_spaced and is_other_type) or ((is_spaced or is_other_type) and not _runs_on(one, after)):
            yield list(lines[start:index])
            start = index
    if lines:
        yield list(lines[start:])


def _columns(block: list[Line]) -> list[int]:
    """For each line, how often the text has gone on to a new page or column."""
    turns = (one.page != after.page or _step(one, after) < 0 for one, after in pairwise(block))
    return list(accumulate(turns, initial=0))


def _ends_paragraph(one: Line, after: Line, right: float, in_one_column: bool) -> bool:
    if _runs_on(one, after):
        return False
    next_word = after.width * (len(after.text.partition(" ")[0]) + 1) / len(after.text)
    spare = right - one.right - next_word
    if not _ends_sentence(one):
        return after.text.startswith("• ") or spare > 0.15 * (right - one.left)
    is_indented = in_one_column and after.left > one.left + 0.8 * one.points
    return not after.text[0].islower() and (
        spare > one.points or is_indented or bool(_ITEM.match(after.text))
    )


def unbroken(texts: Sequence[str]) -> list[str]:
    """Each text on one line. A PDF does not tell the writer's hyphen (well-known) from its own (exam-ple)."""
    texts = [text.replace("\xad\n", "") for text in texts]
    breaks = [parts for text in texts if "-\n" in text for parts in _BROKEN_WORD.findall(text.lower())]
    # Word processors hyphenate only when asked to, and then many of the parts are no words.
    if breaks and 4 * sum(
        head not in dictionary("en") or tail not in dictionary("en") for head, tail in breaks
    ) >= len(breaks):
        texts = _without_layout_hyphens(texts)
    return [_OPEN_BREAK.sub(" ", _CLOSED_BREAK.sub("", text)).replace("\n", "") for text in texts]


def _without_layout_hyphens(texts: Sequence[str]) -> list[str]:
    own_words = {word for text in texts for word in re.findall(r"\w+(?:-\w+)*", text.lower())}

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2].lower()
        if f"{head}-{tail}" in own_words:
            return broken[0]
        is_one_word = head + tail in own_words or head + tail in dictionary("en")
        is_fragment = broken[2].islower() and tail not in dictionary("en") and tail not in ("und", "oder")
        return broken[1] if is_one_word or is_fragment else broken[0]

    return [_BROKEN_WORD.sub(mend, text) for text in texts]
