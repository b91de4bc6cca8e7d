"""Finds reference lists, with or without a heading. Each entry must look like one."""

from collections.abc import Sequence
from itertools import groupby

from verifier.text.apparatus import citations, labels
from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import MAX_TITLE_WORDS, NAMES_SHARE, small_word_share

# Of one entry: all its words, and those in what could be sentences, which its title and its source are.
_MAX_ENTRY_WORDS, _MAX_SENTENCE_WORDS = 90, 45
# Few sentences have a smaller share of function words.
_FAIRLY_TERSE = 0.3
_MIN_PLAIN_ENTRIES, _MIN_LIKELY_ENTRIES = 2, 4


def claim_references(paragraphs: Sequence[Paragraph]) -> None:
    starts = _starts_without_heading(paragraphs)
    is_listing = False
    for at, paragraph in enumerate(paragraphs):
        is_listing |= at in starts
        if labels.REFERENCES.fullmatch(paragraph.plain) or labels.NOTES.fullmatch(paragraph.plain):
            is_listing = True
            paragraph.claim("heading")
        elif is_listing or paragraph.kind == "references":
            if _has_marks_of_entry(paragraph):
                paragraph.claim("references", is_certain=True)
            elif _is_label(paragraph):
                paragraph.claim("references")
            elif paragraph.running_words > _MAX_SENTENCE_WORDS:
                is_listing = False
    _claim_gaps(paragraphs)


def _starts_without_heading(paragraphs: Sequence[Paragraph]) -> set[int]:
    """Of each run that holds two plain entries, or several likely ones."""
    signs = [
        _count_signs(each) if each.kind != "cover" and _has_marks_of_entry(each) else 0 for each in paragraphs
    ]
    starts = set()
    for could_be, group in groupby(
        range(len(signs)), key=lambda at: signs[at] > 0 or _is_label(paragraphs[at])
    ):
        run = list(group) if could_be else []
        plain, likely = (sum(signs[at] >= least for at in run) for least in (3, 2))
        if plain >= _MIN_PLAIN_ENTRIES or likely >= _MIN_LIKELY_ENTRIES:
            starts.add(_first_entry(paragraphs, signs, run))
    return starts


def _first_entry(paragraphs: Sequence[Paragraph], signs: Sequence[int], run: Sequence[int]) -> int:
    """The run may begin with the essay's last paragraph."""
    for at in run:
        each = paragraphs[at]
        is_named = citations.OPENING.match(each.plain) or not each.running_words
        if signs[at] > 2 or (signs[at] and is_named):
            return at
    return run[-1]


def _claim_gaps(paragraphs: Sequence[Paragraph]) -> None:
    """An entry of an odd form, or the end of one that a page or a line broke off."""
    for before, each, after in zip(paragraphs, paragraphs[1:], [*paragraphs[2:], None], strict=False):
        is_last = after is None or after.kind != "references"
        is_rest = not before.ends_sentence and not each.running_words
        if before.kind == "references" and each.words <= _MAX_SENTENCE_WORDS and (is_rest or not is_last):
            each.claim("references")


def _unnumbered(paragraph: Paragraph) -> str:
    number = citations.NUMBER.match(paragraph.plain)
    return paragraph.plain[number.end() if number else 0 :]


def _parts(paragraph: Paragraph) -> list[bool]:
    """Whether it has authors, a year and a place of publication, where an entry has them."""
    text = _unnumbered(paragraph)
    found = (
        citations.AUTHORS.match(text),
        citations.PLACED_YEAR.search(text),
        citations.LOCATOR.search(text),
    )
    return list(map(bool, found))


def _fits(paragraph: Paragraph) -> bool:
    """Entries that each end on a full line may come as one paragraph."""
    text, entries = paragraph.plain, 1
    if small_word_share(text) < _FAIRLY_TERSE:
        entries = max(min(len(citations.PLACED_YEAR.findall(text)), len(citations.LOCATOR.findall(text))), 1)
    if paragraph.words > _MAX_ENTRY_WORDS * entries:
        return False
    if paragraph.running_words <= _MAX_SENTENCE_WORDS * entries:
        return True
    return all(_parts(paragraph))  # many authors and a long title


def _is_label(paragraph: Paragraph) -> bool:
    """No sentence, as an entry of any form may be."""
    is_short = paragraph.words <= MAX_TITLE_WORDS and not paragraph.running_words
    return is_short and (not paragraph.ends_sentence or small_word_share(paragraph.plain) < _FAIRLY_TERSE)


def _has_marks_of_entry(paragraph: Paragraph) -> bool:
    if not _fits(paragraph):
        return False
    text = _unnumbered(paragraph)
    has_year, has_locator = citations.ANY_YEAR.search(text), citations.LOCATOR.search(text)
    if citations.BACK_REFERENCE.match(text) and text != paragraph.plain:
        return bool(has_year or has_locator) or not paragraph.running_words
    if not has_year and not has_locator:
        return False
    signs = sum(_parts(paragraph)) + paragraph.plain.startswith("[")
    share = small_word_share(text)
    return signs + (share < _FAIRLY_TERSE) + (share < NAMES_SHARE) >= 2 and (
        signs > 1 or not _is_one_sentence(paragraph)
    )


def _is_one_sentence(paragraph: Paragraph) -> bool:
    return paragraph.running_words >= paragraph.words - 1 and small_word_share(paragraph.plain) >= NAMES_SHARE


def _count_signs(paragraph: Paragraph) -> int:
    text = _unnumbered(paragraph)
    return sum(_parts(paragraph)) + (text != paragraph.plain) + (small_word_share(text) < NAMES_SHARE)
