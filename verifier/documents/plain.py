"""Bytes as text."""

import re
from collections.abc import Sequence

import chardet

from verifier.documents.document import Unreadable

_OTHER_FORMAT = re.compile(r'\s*(?:%PDF-|\{\\rtf|(?:\[\s*)?\{\s*")')
_EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5")
# What Notepad, Word and Excel write. Each rarer candidate would cost right guesses on short texts.
_OF_FILES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, *range(1250, 1258))),
    *_EAST_ASIAN,
)
# What macOS and Windows write into an archive.
_OF_NAMES = ("utf-8", "cp850", "cp852", "cp866", *_EAST_ASIAN)


def decode(data: bytes, encodings: Sequence[str] = _OF_FILES) -> str:
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf-8"
    )
    text = data.decode(found["encoding"], errors="replace") if found["encoding"] else None
    if text is None or "\0" in text:
        raise Unreadable("this is not text in a readable encoding; save it as UTF-8")
    return text.removeprefix("\ufeff")


def decode_names(names: Sequence[bytes]) -> list[str]:
    """The names in one archive share an encoding, and together they show it better."""
    printable = [re.sub(rb"[\0-\x1f]", b"_", name) for name in names]
    return decode(b"\n".join(printable), _OF_NAMES).split("\n") if names else []


def plain_text(data: bytes) -> str:
    text = decode(data)
    if _OTHER_FORMAT.match(text):
        raise Unreadable("this is PDF, RTF or JSON, not plain text; give a file with its proper ending")
    return text.replace("\r\n", "\n").replace("\r", "\n")
