"""The visible text of a PDF file, without what the page layout added to it."""

from contextlib import closing
from dataclasses import replace
from threading import Lock

import pypdfium2

from verifier.documents.archives import Allowance
from verifier.documents.document import Unreadable, require_within_limit
from verifier.documents.pdf.lines import Line, page_lines, without_typed_numbers
from verifier.documents.pdf.margins import Page, split_footnotes, without_margins
from verifier.documents.pdf.paragraphs import paragraphs, unbroken, usual_leading, usual_points
from verifier.documents.pdf.runs import read_runs
from verifier.documents.pdf.visibility import split_visible
from verifier.documents.seen import Look, Seen, Transcript
from verifier.text.skipped import Kind

_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_PDFIUM = Lock()  # it is not thread-safe, even across documents


def read(data: bytes, _: Allowance) -> Seen:
    try:
        with _PDFIUM:
            pages, hidden = _read_pages(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("the PDF is encrypted; save a copy without the password") from error
        raise Unreadable("the file is damaged or not a PDF; export it again") from error
    seen = _transcribe(pages)
    if not seen.text and not hidden:
        raise Unreadable("the PDF holds no text, as when it is scanned; give the original, or run OCR on it")
    return replace(seen, hidden_characters=hidden)


def _read_pages(data: bytes) -> tuple[list[Page], int]:
    """The visible lines of each page, and the number of hidden characters."""
    pages, characters, hidden = [], 0, 0
    with pypdfium2.PdfDocument(data) as document:
        for number, page in enumerate(document, 1):
            with closing(page):
                text = page.get_textpage()
                characters += text.count_chars()
                require_within_limit(characters)
                shown, unseen = split_visible(page, list(read_runs(text)))
                pages.append(page_lines(shown, number, page.get_bbox()))
            hidden += sum(len(run.text.strip()) for run in unseen)
    return pages, hidden


def _transcribe(pages: list[Page]) -> Seen:
    lines = [line for page in pages for line in page]
    points = usual_points(lines)
    body, notes = split_footnotes(without_margins(pages, usual_leading(lines)), points)
    # Notes go last, so as not to part a sentence that runs on to the next page.
    parts: list[tuple[list[Line], Kind | None]] = [
        (part, "heading" if len(part) <= 3 and part[0].points > 1.12 * points else None)
        for part in paragraphs(without_typed_numbers(body))
    ]
    parts += [(part, "footnote") for part in paragraphs(notes)]
    texts = unbroken(["\n".join(line.text for line in part) for part, _ in parts])
    transcript = Transcript()
    for text, (_, kind) in zip(texts, parts, strict=True):
        transcript.add(text, Look(kind=kind))
        transcript.end_paragraph()
    return transcript.finish()
