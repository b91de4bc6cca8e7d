"""What the readers yield."""

from dataclasses import dataclass

from verifier import limits
from verifier.formats import CaseId


@dataclass(frozen=True)
class Document:
    id: CaseId  # a row's own id, or else its place
    text: str  # not yet normalised
    place: str  # the file, and the line where it holds many documents


@dataclass(frozen=True)
class Fault:
    place: str
    cause: str  # with the remedy

    @property
    def message(self) -> str:
        return f"{self.place}: {self.cause}."


class Unreadable(Exception):
    """The cause that a file cannot be read; the caller knows its name."""


def require_within_limit(characters: int) -> None:
    if characters > limits.MAX_TEXT_CHARACTERS:
        raise Unreadable(f"the text is longer than {limits.MAX_TEXT_CHARACTERS:,} characters; split it")
