"""What is judged of a document: its running prose."""

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.detectors.interface import CleanText
from verifier.documents.document import Document
from verifier.text.apparatus import find_apparatus
from verifier.text.skipped import Skipped, blank

MUCH_SKIPPED_SHARE = 0.3


@dataclass(frozen=True)
class Prose:
    given: str  # the document's text, blank where it is skipped
    clean: CleanText
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()  # what a reader of the verdict must know was left out

    @classmethod
    def of(cls, document: Document, skips_apparatus: bool = True) -> "Prose":
        skipped = find_apparatus(document.text, document.apparatus) if skips_apparatus else []
        given, notes = blank(document.text, skipped), []
        if document.hidden_characters:
            notes.append(f"hidden text was left out: {document.hidden_characters:,} characters")
        share = 1 - len(given.split()) / max(len(document.text.split()), 1)
        if skipped and share >= MUCH_SKIPPED_SHARE:
            notes.append(f"{share:.0%} of its words are not running prose, and were not judged")
        return cls(given, CleanText.of(given), skipped, notes)
