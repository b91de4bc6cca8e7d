"""Bytes as text."""

from collections.abc import Sequence

from verifier.documents.document import Unreadable

_EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5")
# What Notepad, Word and Excel write. Each rarer candidate would cost right guesses on short texts.
_OF_FILES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, *range(1250, 1258))),
    *_EAST_ASIAN,
)
# What macOS and Windows write into an archive.
_OF_NAMES = ("utf-8", "cp850", "cp852", "cp866", *_EAST_ASIAN)


def decode(data: bytes) -> str:
    text = data.decode(_encoding(data, _OF_FILES), errors="replace")
    if text.count("\0") > 2 + len(text) // 1000:  # more than strays
        raise Unreadable("this is not text in a readable encoding; save it as UTF-8")
    return text.removeprefix("\ufeff").replace("\0", "")


def decode_names(names: Sequence[bytes]) -> list[str]:
    """The names in one archive share an encoding, and together they show it better."""
    encoding = _encoding(b"\n".join(names), _OF_NAMES)
    return [name.decode(encoding, errors="replace") for name in names]


def _encoding(data: bytes, candidates: Sequence[str]) -> str:
    import chardet  # JSONL and Parquet never need it

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=candidates, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"
