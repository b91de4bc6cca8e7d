"""The body of an RTF file, with tracked changes accepted. No headers, notes or comments.

striprtf knows the control words and the code pages. Its own walk keeps no formatting, and so cannot tell
hidden text.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from verifier.documents.archives import Allowance
from verifier.documents.document import Unreadable
from verifier.documents.office import kind_of_style
from verifier.documents.seen import WHITE, Colour, Look, Seen, Transcript
from verifier.text.skipped import Kind

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n]+)++)|\\(.)|([{}])", re.DOTALL
)
_ESCAPED_BYTE = re.compile(rb"\\'([0-9a-fA-F]{2})")
_PARAGRAPH_ENDS = {"par", "sect", "cell", "nestcell", "row", "\n", "\r"}
_CHARACTERS = specialchars | {"page": "\n", "column": "\n", "_": "-", "-": ""}
_DEFINITIONS = {"fonttbl", "colortbl", "stylesheet"}
_SHAPES = {"shp", "shpgrp", "shpinst"}  # they show nothing but their shptxt
_DEEPEST_GROUP = 1000


@dataclass
class _Group:
    """What a pair of braces restores."""

    place: str = "body"  # or "unseen", "shape", "label", or one of the definitions
    look: Look = Look()  # noqa: RUF009 (it is frozen)
    font: int | None = None
    is_deleted: bool = False
    fallback_length: int = 1
    shading: Colour | None = WHITE  # of the paragraph
    highlight: Colour | None = None


def read(data: bytes, _: Allowance) -> Seen:
    if not data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(rb"{\rtf"):
        raise Unreadable("the file is damaged or not RTF; save it again as .docx")
    return _Reader().read(data[data.index(b"{") :])


def _tokens(data: bytes) -> Iterator[tuple[str, int | None, bytes]]:
    """A control word or brace with its number, or else text. A symbol keeps its backslash."""
    at = 0
    while found := _TOKEN.search(data, at):
        word, number, text, symbol, brace = found.groups()
        at = found.end()
        if word == b"bin":
            at += max(int(number or 0), 0)
        elif text:
            yield "", None, text
        else:
            yield (word or brace or b"\\" + symbol).decode("latin-1"), int(number) if number else None, b""


class _Reader:
    def __init__(self) -> None:
        self._transcript = Transcript()
        self._group = _Group()
        self._encoding = "cp1252"
        self._encodings: dict[int | None, str] = {}
        self._default_font: int | None = None
        self._colours: list[Colour | None] = []
        self._channels: dict[str, int] = {}
        self._kinds: dict[int | None, Kind | None] = {}
        self._style: int | None = None  # that is being defined
        self._to_skip = 0  # the stand-ins for the last Unicode character
        self._units = bytearray()  # UTF-16 that waits for its second half
        self._is_shaded_row = False

    def read(self, data: bytes) -> Seen:
        outer: list[_Group] = []
        is_optional = False
        for word, number, text in _tokens(data):
            if word == "{":
                outer.append(self._group)
                self._group, self._to_skip = replace(self._group), 0
                if len(outer) > _DEEPEST_GROUP:
                    break
            elif word == "}":
                self._group, self._to_skip = outer.pop(), 0
                if not outer:
                    return self._transcript.finish()
            elif self._group.place == "unseen":
                continue
            elif is_optional and word not in _SHAPES:
                self._group.place = "unseen"
            elif text:
                self._read_text(text)
            else:
                self._obey(word.removeprefix("\\"), number)
            is_optional = word == "\\*"
        raise Unreadable("the file is damaged or cut short; save or download it again")

    def _read_text(self, escaped: bytes) -> None:
        group = self._group
        if group.place == "shape":
            return
        raw = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), escaped)
        raw, self._to_skip = raw[self._to_skip :], max(self._to_skip - len(raw), 0)
        font = self._default_font if group.font is None else group.font
        text = raw.decode(self._encodings.get(font, self._encoding), errors="replace")
        if group.place == "colortbl":
            for _ in range(text.count(";")):
                self._colours.append(tuple(self._channels.values()) if len(self._channels) == 3 else None)
                self._channels = {}
        elif group.place == "stylesheet":
            self._kinds[self._style], self._style = kind_of_style(text.strip(" ;")), None
        else:
            self._add(text)

    def _add(self, text: str) -> None:
        group = self._group
        if group.place == "label":  # as in the other formats, numbers and no bullets
            text = f"{text.strip()} " if any(map(str.isdigit, text)) else ""
        if group.place in ("body", "label") and text and not group.is_deleted:
            background = group.highlight or group.shading
            is_same = background == group.look.background
            self._transcript.add(text, group.look if is_same else replace(group.look, background=background))

    def _obey(self, word: str, number: int | None) -> None:
        group = self._group
        if word in _DEFINITIONS:
            group.place = word
        elif word in _SHAPES:
            group.place = "shape"
        elif word == "shptxt":
            self._transcript.end_paragraph()
            group.place = "body"
        elif word in ("listtext", "pntext"):
            group.place = "label"
        elif word in destinations:
            group.place = "unseen"
        elif group.place in _DEFINITIONS:
            self._define(word, number or 0)
        elif word in _PARAGRAPH_ENDS:
            if group.place == "body" and not group.is_deleted:
                self._transcript.end_paragraph()
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word == "u" and number is not None:
            self._add_unit(number % 2**16)
        else:
            self._set(word, number)

    def _add_unit(self, unit: int) -> None:
        self._to_skip = self._group.fallback_length
        self._units += unit.to_bytes(2, "little")
        if not 0xD800 <= unit < 0xDC00:
            self._add(self._units.decode("utf-16-le", errors="replace"))
            self._units.clear()

    def _define(self, word: str, number: int) -> None:
        if word in ("red", "green", "blue"):
            self._channels[word] = number
        elif word == "s":
            self._style = number
        elif word == "f":
            self._group.font = number
        elif word == "fcharset" and number > 2:  # 0 to 2 leave it to the document
            self._encodings[self._group.font] = _known(charset_map.get(number, ""), self._encoding)

    def _set(self, word: str, number: int | None) -> None:
        group = self._group
        if word == "ansicpg":
            self._encoding = _known(f"cp{number}", self._encoding)
        elif word == "deff":
            self._default_font = number
        elif word == "f":
            group.font = number
        elif word == "uc":
            group.fallback_length = max(number or 0, 0)
        elif word == "deleted":
            group.is_deleted = number != 0
        elif word in ("highlight", "chcbpat", "cb"):
            group.highlight = self._colour(number)
        elif word == "cbpat":
            group.shading = self._colour(number) or group.shading
        elif word == "trowd":
            self._is_shaded_row = False
        elif word == "clcbpat":
            self._is_shaded_row |= self._colour(number) not in (None, WHITE)
        elif word == "intbl":
            group.look = replace(group.look, kind="table")
            group.shading = None if self._is_shaded_row else group.shading
        elif word == "pard":
            group.look, group.shading = replace(group.look, kind=None), WHITE
        elif word == "plain":
            group.look = Look(kind=group.look.kind)
            group.font, group.highlight, group.is_deleted = None, None, False
        else:
            group.look = self._with_type(group.look, word, number)

    def _with_type(self, look: Look, word: str, number: int | None) -> Look:
        if word == "v":
            return replace(look, is_hidden=number != 0)
        if word == "cf":
            return replace(look, colour=self._colour(number))
        if word == "fs":
            return replace(look, points=(number or 24) / 2)
        if word in ("super", "sub", "nosupersub"):
            return replace(look, is_raised=word == "super")
        if word == "s":
            return replace(look, kind=look.kind or self._kinds.get(number))
        return look

    def _colour(self, number: int | None) -> Colour | None:
        return self._colours[number] if number and 0 < number < len(self._colours) else None


def _known(encoding: str, default: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return default
