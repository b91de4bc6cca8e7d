"""Finds headings and page numbers."""

from collections.abc import Sequence
from itertools import groupby

import regex

from verifier.text.apparatus import labels
from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import MAX_LINE_WORDS, MAX_TITLE_WORDS

# Verse and lists have more short lines in a row, and shorter ones after them.
_MAX_IN_A_ROW, _MIN_BODY_WORDS = 3, 15

_HEADING = regex.compile(r"(?:[\p{Lu}\p{Lo}\d¿]|\(\w\)).*(?<![,;:—–-])")
_MARKED_HEADING = regex.compile(r"#{1,6} [^\n]+")
_PAGE_NUMBER = regex.compile(
    r"(?i)[-– ]*(?:page |seite |página )?\d{1,3}(?: ?(?:of|von|sur|de|/) ?\d{1,3})?[-– ]*"
)
_INNER_STOP = regex.compile(r"\p{Ll}{3}\. ")


def claim_headings(paragraphs: Sequence[Paragraph]) -> None:
    """A few short lines between a finished sentence and a paragraph."""
    for each in paragraphs:
        if _MARKED_HEADING.fullmatch(each.text) or _PAGE_NUMBER.fullmatch(each.plain):
            each.claim("heading")
    could_be = [_could_be_heading(each, is_first=at == 0) for at, each in enumerate(paragraphs)]
    if could_be[1] and paragraphs[0].plain.endswith("?") and paragraphs[0].words <= MAX_LINE_WORDS:
        could_be[0] = True  # a title that asks, above its author's name
    end = 0
    for are_short, group in groupby(could_be):
        start, end = end, end + len(list(group))
        if not are_short or end - start > _MAX_IN_A_ROW or end == len(paragraphs):
            continue
        before, after = paragraphs[start - 1], paragraphs[end]
        longest = max(each.running_words for each in paragraphs[end : end + 2])
        is_body = after.running_words and (longest >= _MIN_BODY_WORDS or end - start == 1)
        # A line that leads into a formula is part of a sentence.
        opens_section = after.kind not in (None, "formula") or (is_body and not after.plain[:1].islower())
        if opens_section and (start == 0 or before.kind or before.ends_sentence):
            for each in paragraphs[start:end]:
                each.claim("heading")


def _could_be_heading(paragraph: Paragraph, is_first: bool) -> bool:
    text = paragraph.plain
    if paragraph.kind or paragraph.words > (MAX_TITLE_WORDS if is_first else MAX_LINE_WORDS):
        return False
    if (
        labels.SPEECH_OR_ITEM.match(paragraph.text)
        or _INNER_STOP.search(text)
        or not _HEADING.fullmatch(text)
    ):
        return False
    longer = [word for word in text.split() if len(word) > 3]
    is_title_case = len(longer) > 2 and not any(word[0].islower() for word in longer)
    return not paragraph.ends_sentence or (text.endswith("?") and is_title_case)
