"""Finds a letter's addresses, salutation and signature."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from verifier.text.apparatus import labels
from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import MAX_LINE_WORDS, NAMES_SHARE, small_word_share

_MAX_SIGNATURE_LINES = 8


def claim_letter_parts(paragraphs: Sequence[Paragraph]) -> None:
    has_begun = False
    for at, each in enumerate(paragraphs):
        if has_begun and labels.CLOSING.fullmatch(each.plain):
            following = paragraphs[at + 1 : at + 1 + _MAX_SIGNATURE_LINES]
            for line in [each, *takewhile(_is_short_line, following)]:
                line.claim("signature")
        elif not has_begun and _is_short_line(each) and labels.SALUTATION.fullmatch(each.plain):
            each.claim("address")
        has_begun |= bool(each.running_words and not each.kind)
    for is_short, group in groupby(paragraphs, key=_is_short_line):
        run = list(group)
        if is_short and len(run) > 1 and any(labels.ADDRESS.search(each.plain) for each in run):
            for each in run:
                each.claim("address")


def _is_short_line(paragraph: Paragraph) -> bool:
    if paragraph.words > MAX_LINE_WORDS or labels.SPEECH_OR_ITEM.match(paragraph.text):
        return False
    return not paragraph.ends_sentence or (
        not paragraph.running_words and small_word_share(paragraph.plain) < NAMES_SHARE
    )
