"""Finds what stands beside the prose: contents, notes, captions and block quotations."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from verifier.text.apparatus import labels
from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import MAX_TITLE_WORDS

_MIN_QUOTATION_WORDS = 25
_BLOCK_INDENT = 3

_NOTE_MARK = regex.compile(r"\[\^\w{1,20}\]:|[⁰¹²³⁴-⁹]{1,3} ?\D")
_NOTE_NUMBER = regex.compile(r"\[?\d{1,3}[.)\]]? ?\D")
_QUOTED = regex.compile(r"""["“„«»][^"“”«»]+["”“»«]\.?""")
# A source after the full stop, which is where style guides put that of a block quotation.
_SOURCE_AT_END = regex.compile(
    r"""(?:[.!?]["”“»«]?|["”“»«]) ?(?:\((?=[^()]*\d)[^()]{1,60}\)\.?|\[\d{1,3}\])\Z"""
)


def claim_contents(paragraphs: Sequence[Paragraph]) -> None:
    is_listing = False
    for each in paragraphs:
        if labels.CONTENTS.fullmatch(each.plain):
            is_listing = True
            each.claim("contents")
        elif (
            each.words <= MAX_TITLE_WORDS
            and labels.LEADER.search(each.text[-30:])
            and (is_listing or "\t" not in each.text)
        ):
            each.kind, each.is_certain = "contents", True
        elif (
            is_listing
            and not each.ends_sentence
            and (each.words <= MAX_TITLE_WORDS or not each.running_words)
        ):
            each.claim("contents")
        else:
            is_listing = False


def claim_notes(paragraphs: Sequence[Paragraph]) -> None:
    is_listing = False
    for each in paragraphs:
        if _NOTE_MARK.match(each.text) or (is_listing and _NOTE_NUMBER.match(each.plain)):
            each.claim("footnote")
        else:
            is_listing = labels.NOTES.fullmatch(each.plain) is not None or (
                is_listing and each.kind is not None
            )
        if labels.CAPTION.match(each.plain):
            each.claim("caption")


def claim_quotations(paragraphs: Sequence[Paragraph]) -> None:
    """Set off by an indent or a source. A speech in a story has neither."""
    for before, each in pairwise(paragraphs):
        if each.words < _MIN_QUOTATION_WORDS or before.kind not in (None, "quotation"):
            continue
        is_announced = before.plain.endswith(":")
        is_indented = each.indent >= before.indent + _BLOCK_INDENT
        source = _SOURCE_AT_END.search(each.plain, max(len(each.plain) - 80, 0))
        quoted = _QUOTED.match(each.plain)
        is_quoted = source and quoted and quoted.end() >= source.start()
        is_item = labels.ITEM.match(each.text) or _NOTE_NUMBER.match(each.text)
        is_block = is_indented and not is_item and (is_announced or source or "\n" in each.text)
        if is_block or (source and is_announced and not is_item) or is_quoted:
            each.claim("quotation")
