"""Finds a cover sheet, and the declaration or word count that may close a document."""

from collections.abc import Sequence
from itertools import takewhile

from verifier.text.apparatus import labels
from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import (
    MAX_LINE_WORDS,
    MAX_TITLE_WORDS,
    NAMES_SHARE,
    running_words,
    small_word_share,
)

_MAX_COVER_LINES, _LOOKAHEAD = 60, 5
_MAX_DECLARATION_WORDS, _MAX_COVER_WORDS = 120, 200


def claim_cover(paragraphs: Sequence[Paragraph]) -> None:
    """The lines before the first sentences, if one of them is a field, a date or an institution."""
    end = signs = 0
    for at, each in enumerate(paragraphs[:_MAX_COVER_LINES]):
        if _is_field(each) or (signs and _is_declaration(each)):
            end, signs = at + 1, signs + 1
        elif labels.REFERENCES.fullmatch(each.plain):
            break
        elif each.kind or _is_title_or_name(each, signs):
            end, signs = at + 1, signs + _belongs_on_cover(each)
        elif not _is_inside_cover(each, paragraphs[at + 1 : at + 1 + _LOOKAHEAD], signs):
            break
    if not signs or not any(each.running_words and not each.kind for each in paragraphs[end:]):
        return
    if 2 * sum(each.plain[:1].islower() for each in paragraphs[:end]) > end:
        return  # the lines of one sentence, or verse
    if _is_asking_title(paragraphs[end]) and not any(map(_could_be_title, paragraphs[:end])):
        end += end + 1 < len(paragraphs)
    cover = [each for each in paragraphs[:end] if not each.is_certain]
    is_brief = running_words(" ".join(each.plain for each in cover)) <= _MAX_COVER_WORDS
    for each in cover:
        each.claim("cover", is_certain=is_brief and each.running_words <= _MAX_DECLARATION_WORDS)


def claim_closing_fields(paragraphs: Sequence[Paragraph]) -> None:
    """A declaration counts only above a field, such as that for its signature."""
    is_signed = False
    for each in reversed(paragraphs[1:]):
        if _is_field(each):
            is_signed = True
            each.claim("cover")
        elif is_signed and _is_declaration(each):
            each.claim("cover", is_certain=True)
            is_signed = False
        elif each.running_words and not each.kind:
            break


def _is_field(paragraph: Paragraph) -> bool:
    is_brief = paragraph.words <= MAX_TITLE_WORDS and _states_nothing(paragraph)
    return is_brief and labels.FIELD.match(paragraph.text) is not None


def _states_nothing(paragraph: Paragraph) -> bool:
    return not paragraph.running_words or _is_asking_title(paragraph)


def _is_declaration(paragraph: Paragraph) -> bool:
    is_brief = paragraph.words <= _MAX_DECLARATION_WORDS
    return is_brief and labels.DECLARATION.search(paragraph.plain[:_MAX_DECLARATION_WORDS]) is not None


def _is_title_or_name(paragraph: Paragraph, signs: int) -> bool:
    if paragraph.plain.endswith((",", ";")) or paragraph.words > MAX_TITLE_WORDS:
        return False
    if not paragraph.ends_sentence:
        return paragraph.words <= MAX_LINE_WORDS or not paragraph.plain.endswith(":")
    # "Prof. A. N. Other, Ph.D." or "Tutorial: Monday, 2 p.m."
    is_labelled = signs and _states_nothing(paragraph) and labels.LABEL.match(paragraph.text)
    return bool(is_labelled) or (
        _belongs_on_cover(paragraph) and small_word_share(paragraph.plain) < NAMES_SHARE
    )


def _belongs_on_cover(paragraph: Paragraph) -> bool:
    signs = (labels.COVER_WORD, labels.DATE, labels.ADDRESS)
    return paragraph.words <= MAX_LINE_WORDS and any(sign.search(paragraph.plain) for sign in signs)


def _is_inside_cover(paragraph: Paragraph, following: Sequence[Paragraph], signs: int) -> bool:
    """A title that is a sentence, or a notice, with more of the cover after it."""
    lines = list(takewhile(lambda each: _is_field(each) or _is_title_or_name(each, signs), following))
    if labels.NOTICE.search(paragraph.plain) and signs:
        return paragraph.words <= _MAX_DECLARATION_WORDS and bool(lines)
    if _is_declaration(paragraph) or (
        signs > 1 and paragraph.words <= 2 * MAX_TITLE_WORDS and any(map(_is_field, lines))
    ):
        return True
    is_title = paragraph.words <= MAX_TITLE_WORDS and not paragraph.plain.endswith(",")
    is_title = is_title and (not paragraph.plain.endswith(".") or len(lines) > 1)
    if is_title and signs and _is_asking_title(paragraph) and lines:
        return True
    return is_title and any(_is_field(each) or _belongs_on_cover(each) for each in lines)


def _could_be_title(paragraph: Paragraph) -> bool:
    if paragraph.kind or paragraph.ends_sentence or _is_field(paragraph) or _belongs_on_cover(paragraph):
        return False
    return paragraph.words > 3 and not any(map(str.isdigit, paragraph.plain))


def _is_asking_title(paragraph: Paragraph) -> bool:
    is_question = paragraph.plain.endswith("?") and not labels.SPEECH_OR_ITEM.match(paragraph.text)
    return is_question and paragraph.words <= MAX_TITLE_WORDS and ". " not in paragraph.plain
