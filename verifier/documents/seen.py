"""What a reader sees of a file. Each format says how its text is set, and this decides what shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.documents.document import require_within_limit
from verifier.text.skipped import Kind, Skipped

Colour = tuple[int, ...]  # red, green and blue, from 0 to 255
WHITE = (255, 255, 255)
LEAST_CONTRAST = 24  # in any one of the three
LEAST_POINTS = 3

_LONGEST_GAP = 8  # characters of white space
_HEX_COLOUR = re.compile(r"#?([0-9a-fA-F]{6})")
_LENGTH = re.compile(r"([-+]?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20}))([a-z%]*)")
_POINTS_IN = {"pt": 1, "px": 0.75, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "rem": 12, "": 0.75}
_NOTE_MARK = re.compile(r"\[?(?:\d{1,3}(?:[,–-] ?\d{1,3})*,?|[ivx]{1,6}|[*†‡]+)\]?")
_TAKES_A_POWER = re.compile(r"(?<![\w'’])(?:[^\W\dIa]|[cdkmnµ]m|ft|\d{1,2})\Z")


@dataclass(frozen=True)
class Seen:
    text: str
    apparatus: Sequence[Skipped] = ()
    hidden_characters: int = 0


@dataclass(frozen=True)
class Look:
    is_hidden: bool = False
    colour: Colour | None = None  # None is automatic: whatever stands out
    background: Colour | None = WHITE  # None is unknown, such as a picture
    points: float = 12
    is_raised: bool = False
    kind: Kind | None = None

    @property
    def is_shown(self) -> bool:
        return not self.is_hidden and self.points >= LEAST_POINTS


class Transcript:
    """Collects the text that can be seen, with a blank line between paragraphs."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""  # white space, which is written only if text follows
        self._apparatus: list[Skipped] = []
        self._kind: Kind | None = None
        self._hidden = 0

    def add(self, text: str, look: Look) -> None:
        words = text.strip()
        if not words:
            self._space("" if look.is_hidden else text)
        elif not look.is_shown or blend(look.colour, look.background):
            self._hidden += len(words)
            # White letters leave a gap. So do tiny ones, where they have spaces around them.
            if not look.is_hidden and (look.is_shown or words != text):
                self._space(" ")
        else:
            before, _, after = text.partition(words)
            self._space(before)
            if not (look.is_raised and is_note_mark(words, self._recent())):
                self._write(words, look.kind)
            self._space(after)

    def end_paragraph(self) -> None:
        self._gap = "\n\n"

    def finish(self) -> Seen:
        return Seen("".join(self._pieces), tuple(self._apparatus), self._hidden)

    def _space(self, space: str) -> None:
        is_repeated = space == self._gap == " "
        if not is_repeated and "\n\n" not in self._gap and len(self._gap) < _LONGEST_GAP:
            self._gap += space

    def _recent(self) -> str:
        return "".join(piece[-4:] for piece in self._pieces[-4:]) + self._gap

    def _write(self, words: str, kind: Kind | None) -> None:
        gap = self._gap if self._pieces else ""
        start = self._length + len(gap)
        self._length = start + len(words)
        require_within_limit(self._length)
        self._pieces.append(gap + words)
        if kind:
            start = self._apparatus.pop().start if kind == self._kind else start
            self._apparatus.append(Skipped(start, self._length, kind))
        self._gap, self._kind = "", kind


def is_note_mark(raised: str, before: str) -> bool:
    """Whether raised type points to a note, unlike the 2 of km²."""
    return _NOTE_MARK.fullmatch(raised) is not None and _TAKES_A_POWER.search(before[-4:]) is None


def blend(first: Colour | None, second: Colour | None) -> bool:
    if first is None or second is None:
        return False
    return all(abs(one - other) < LEAST_CONTRAST for one, other in zip(first, second, strict=True))


def hex_colour(value: str | None) -> Colour | None:
    found = _HEX_COLOUR.fullmatch(value or "")
    return tuple(bytes.fromhex(found[1])) if found else None


def to_points(length: str | None, inherited: float) -> float:
    """A length as CSS and OpenDocument write it, or `inherited` if it is none."""
    found = _LENGTH.fullmatch(length or "")
    units = _POINTS_IN | {"%": inherited / 100, "em": inherited}
    return float(found[1]) * units[found[2]] if found and found[2] in units else inherited
