"""What the readers yield."""

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.documents.fields import CaseId, length_fault
from verifier.text.skipped import Skipped


@dataclass(frozen=True)
class Document:
    id: CaseId  # a row's own id, or else its place
    text: str  # not yet normalised
    place: str  # the file, and the line where it holds many documents
    apparatus: Sequence[Skipped] = ()  # what the file's own structure says is not running prose
    hidden_characters: int = 0  # that a reader would not see, and that `text` leaves out
    sha256: str | None = None  # of the file, where it holds this document alone


@dataclass(frozen=True)
class Fault:
    place: str
    cause: str  # with the remedy

    @property
    def message(self) -> str:
        return f"{self.place}: {self.cause}."


class Unreadable(Exception):
    """The cause that a file cannot be read; the caller knows its name."""


class OwnReport(Unreadable):
    """A page that this program wrote, which is passed over in a folder or an archive."""


def require_within_limit(characters: int) -> None:
    if cause := length_fault(characters):
        raise Unreadable(cause)
