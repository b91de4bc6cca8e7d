"""Joins lines into paragraphs, whether these are a line each, hard-wrapped, or parted by blank lines."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from statistics import median_low

import regex

from verifier.text.apparatus import citations, labels
from verifier.text.apparatus.wording import count_words, ends_sentence, running_words
from verifier.text.skipped import Kind, Skipped

LINE = re.compile(r"\S(?:[^\n\r\f\v\u2028\u2029]*\S)?")
_BREAK = re.compile(r"\r\n|[\n\r\v\u2028]")
_AFTER_LAST_STOP = re.compile(r"""(?<=[^\d\sIVX][.!?"”] )[A-Z][\w ]+\Z""")
_UNREAD = regex.compile(r"[*\p{Inherited}\p{Cf}]+")
_WIDEST_WRAP, _NARROWEST_WRAP = 160, 20
# Among lines that are not wrapped, a shorter one was ended on purpose.
_SHORTEST_BROKEN_LINE = 45
# In a proportional font, full lines differ by this much in characters.
_FULL_SHARE = 0.8


@dataclass
class Paragraph:
    start: int
    end: int
    text: str
    indent: int = 0  # of its least indented line
    kind: Kind | None = None  # what it is claimed to be
    is_certain: bool = False  # its own words show its kind, so it cannot be prose in hiding

    @cached_property
    def plain(self) -> str:
        """On one line, without Markdown's emphasis and heading marks."""
        text = _UNREAD.sub("", unicodedata.normalize("NFC", self.text))
        return " ".join(text.split()).strip("#_ ")

    @cached_property
    def words(self) -> int:
        return count_words(self.plain)

    @cached_property
    def running_words(self) -> int:
        return running_words(self.plain)

    @cached_property
    def ends_sentence(self) -> bool:
        return ends_sentence(self.plain)

    def claim(self, kind: Kind, is_certain: bool = False) -> None:
        self.kind, self.is_certain = self.kind or kind, self.is_certain or is_certain


@dataclass(frozen=True)
class _Line:
    start: int
    end: int
    text: str
    indent: int
    blanks_before: int
    claim: Skipped | None

    @property
    def first_word(self) -> str:
        return self.text.split(maxsplit=1)[0]


def paragraphs_of(text: str, claims: Sequence[Skipped]) -> list[Paragraph]:
    """None reaches across the edge of a claim. `claims` are in order and apart, and give their kinds."""
    lines = list(_lines(text, claims))
    width = _wrap_width(lines)
    spacing = _blanks_inside_sentences(lines, width) if width else 0
    begins = [True, *(not _continues(*pair, width, spacing) for pair in pairwise(lines))]
    paragraphs = []
    for _, numbered in groupby(zip(accumulate(begins), lines, strict=False), key=lambda each: each[0]):
        its = [line for _, line in numbered]
        start, end, claim = its[0].start, its[-1].end, its[0].claim
        indent = min(line.indent for line in its)
        paragraphs.append(Paragraph(start, end, text[start:end], indent, claim.kind if claim else None))
    return paragraphs


def _lines(text: str, claims: Sequence[Skipped]) -> Iterator[_Line]:
    stretches: list[tuple[int, int, Skipped | None]] = []
    start = 0
    for claim in claims:
        stretches += [(start, claim.start, None), (claim.start, claim.end, claim)]
        start = claim.end
    end = 0
    for low, high, within in [*stretches, (start, len(text), None)]:
        for line in _lines_between(text, low, high):
            *before, margin = _BREAK.split(text[end : line.start()].replace("\f", "\n\n"))
            yield _Line(*line.span(), line[0], len(margin.expandtabs(4)), max(len(before) - 1, 0), within)
            end = line.end()


def _lines_between(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """A PDF does not show that the heading after a full line at the foot of a page begins a new one."""
    for line in LINE.finditer(text, start, end):
        last = _AFTER_LAST_STOP.search(
            text, max(line.start(), line.end() - _SHORTEST_BROKEN_LINE), line.end()
        )
        if last and labels.REFERENCES.fullmatch(last[0]):
            yield from LINE.finditer(text, line.start(), last.start())
            yield last
        else:
            yield line


def _wrap_width(lines: Sequence[_Line]) -> int | None:
    """None if lines are not wrapped."""
    lengths = [len(line.text) + line.indent for line in lines]
    if not lengths or 5 * sum(length for length in lengths if length > _WIDEST_WRAP) > sum(lengths):
        return None
    ordered = sorted(length for length in lengths if length <= _WIDEST_WRAP)
    most = 0.8 * sum(ordered)
    width = next(length for length, total in zip(ordered, accumulate(ordered), strict=True) if total >= most)
    # Short paragraphs, or a sentence a line, can be of one length too, but they end with their sentences.
    full = [pair for pair in pairwise(lines) if _is_full(*pair, width)]
    return (
        width
        if width >= _NARROWEST_WRAP
        and 3 * sum(before.text[-1].isalpha() or _goes_on(before, line) for before, line in full) >= len(full)
        else None
    )


def _blanks_inside_sentences(lines: Sequence[_Line], width: int) -> int:
    """One, where the text is double-spaced."""
    wraps = [pair for pair in pairwise(lines) if _goes_on(*pair) and _is_full(*pair, width)]
    return median_low(line.blanks_before for _, line in wraps) if len(wraps) > 1 else 0


def _is_full(before: _Line, line: _Line, width: int) -> bool:
    """Whether the next word would hardly have fitted."""
    return before.indent + len(before.text) + 1 + len(line.first_word) > _FULL_SHARE * width


def _could_end_entry(line: str) -> bool:
    is_closed = line.endswith(".") or citations.ENDING.search(line) is not None
    return is_closed and bool(citations.ANY_YEAR.search(line) or citations.LOCATOR.search(line))


def _goes_on(before: _Line, line: _Line) -> bool:
    return line.text[0].islower() and not ends_sentence(before.text)


def _continues(before: _Line, line: _Line, width: int | None, spacing: int) -> bool:
    if before.claim != line.claim or labels.LEADER.search(before.text[-30:]):
        return False
    is_apart = line.blanks_before > spacing
    if width is None:
        is_block = (
            before.indent == line.indent > 0
            and len(before.text) > _SHORTEST_BROKEN_LINE
            and not ends_sentence(before.text)
            and not labels.ITEM.match(line.text)
        )
        is_broken = is_block or (_goes_on(before, line) and len(before.text) > _SHORTEST_BROKEN_LINE)
        return is_broken and not is_apart and not labels.FIELD.match(before.text)
    if not _is_full(before, line, width):
        return False
    if is_apart or labels.FIELD.match(line.text) or labels.FIELD.match(before.text):
        return _goes_on(before, line)
    if citations.OPENING.match(line.text) and _could_end_entry(before.text):
        return line.indent > before.indent  # an entry's own lines hang
    if not ends_sentence(before.text):
        # Wrapping can put a dash first on a line.
        return not labels.ITEM.match(line.text) or (
            line.first_word in "-–—" and not labels.ITEM.match(before.text)
        )
    is_new = labels.ITEM.match(line.text) or labels.SECTION.fullmatch(line.text)
    is_indented = line.indent > before.indent + 1 and not line.text.startswith(("http", "doi"))
    return not is_new and not is_indented
