"""What a reader sees of a file, and the paragraphs that it is built from."""

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.text.skipped import Skipped


@dataclass(frozen=True)
class Seen:
    text: str
    apparatus: Sequence[Skipped] = ()
    hidden_characters: int = 0
