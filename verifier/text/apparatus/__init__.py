"""Finds what surrounds a document's running prose. Text is prose unless something shows that it is not."""

from collections.abc import Sequence

from verifier.text.apparatus.claims import upheld
from verifier.text.apparatus.cover import claim_closing_fields, claim_cover
from verifier.text.apparatus.displays import find_displays
from verifier.text.apparatus.headings import claim_headings
from verifier.text.apparatus.layout import paragraphs_of
from verifier.text.apparatus.letters import claim_letter_parts
from verifier.text.apparatus.references import claim_references
from verifier.text.apparatus.sidelines import claim_contents, claim_notes, claim_quotations
from verifier.text.apparatus.urls import find_urls
from verifier.text.skipped import Skipped

# The surer rules come first: a paragraph keeps the first kind that it is given.
_RULES = (
    claim_contents, claim_cover, claim_references, claim_letter_parts, claim_notes, claim_quotations,
    claim_closing_fields, claim_headings,
)  # fmt: skip


def find_apparatus(text: str, marked: Sequence[Skipped] = ()) -> list[Skipped]:
    """In order, and apart. `marked` is what the file's own structure claims to be apparatus."""
    paragraphs = paragraphs_of(text, _apart(text, [*marked, *find_displays(text)]))
    if len(paragraphs) > 1:
        for rule in _RULES:
            rule(paragraphs)
    return _apart(text, [*upheld(paragraphs), *find_urls(text)])


def _apart(text: str, ranges: Sequence[Skipped]) -> list[Skipped]:
    """Where two overlap, the earlier takes in the later."""
    found: list[Skipped] = []
    for each in sorted(ranges, key=lambda each: (each.start, -each.end)):
        start, end = max(each.start, 0), min(each.end, len(text))
        if found and start < found[-1].end:
            found[-1] = Skipped(found[-1].start, max(found[-1].end, end), found[-1].kind)
        elif start < end:
            found.append(Skipped(start, end, each.kind))
    return found
