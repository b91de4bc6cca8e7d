"""The prose of a PDF file, without what the page layout added to it."""

import re
from collections import Counter
from contextlib import closing
from functools import cache

import pypdfium2
from spellchecker import SpellChecker

from verifier.documents.document import Unreadable, require_within_limit

# PDFium joins the lines at most line-end hyphens, and leaves U+0002 in the hyphen's place.
_JOINED_BY_PDFIUM = "\x02"
_WORDS_SYMBOL_BULLET = "\uf0b7"
_BROKEN_WORD = re.compile(r"\b([^\W\d]{1,40})-\n(?=([^\W\d]{1,40}))")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?#(?: ?(?:of|/) ?#)?[-– ]*", re.IGNORECASE)
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def pdf_text(data: bytes) -> str:
    try:
        pages = _read_pages(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("the PDF is encrypted; save a copy without the password") from error
        raise Unreadable("the file is damaged or not a PDF; export it again") from error
    text = "\n".join(_without_margins(pages))
    if not text:
        raise Unreadable("the PDF holds no text, as when it is scanned; give the original, or run OCR on it")
    return _rejoin_words(text)


def _read_pages(data: bytes) -> list[list[str]]:
    """The lines of each page that has any."""
    pages, characters = [], 0
    with pypdfium2.PdfDocument(data) as document:
        for page in document:
            with closing(page):
                text = page.get_textpage().get_text_bounded()
            characters += len(text)
            require_within_limit(characters)
            text = text.replace(_JOINED_BY_PDFIUM, "-\n").replace(_WORDS_SYMBOL_BULLET, "•")
            pages.append([line.strip() for line in text.splitlines() if line.strip()])
    return [lines for lines in pages if lines]


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Drops page numbers, and lines that open or close most pages: running heads and feet."""

    def shapes_at_edges(lines: list[str]) -> dict[int, str]:
        edges = {0, 1, len(lines) - 2, len(lines) - 1} & set(range(len(lines)))
        return {index: re.sub(r"\d+", "#", lines[index]) for index in edges}

    pages_with = Counter(shape for lines in pages for shape in set(shapes_at_edges(lines).values()))

    def is_margin(shape: str) -> bool:
        return pages_with[shape] > max(1, len(pages) / 2) or _PAGE_NUMBER.fullmatch(shape) is not None

    kept = []
    for lines in pages:
        margins = {index for index, shape in shapes_at_edges(lines).items() if is_margin(shape)}
        kept += [line for index, line in enumerate(lines) if index not in margins]
    return kept


def _rejoin_words(text: str) -> str:
    """A PDF does not tell the writer's line-end hyphen (well-known) from the layout's (exam-ple)."""
    own_words = set(re.findall(r"\w+(?:-\w+)*", text.lower()))

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2].lower()
        if f"{head}-{tail}" in own_words:
            return broken[0]
        is_one_word = head + tail in own_words or head + tail in _english()
        is_fragment = broken[2].islower() and tail not in _english()
        return broken[1] if is_one_word or is_fragment else broken[0]

    return _BROKEN_WORD.sub(mend, text)


@cache
def _english() -> SpellChecker:
    return SpellChecker("en")
