"""Walks paths, and hands each file to the reader for its kind."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from verifier import limits
from verifier.documents.document import Document, Fault, Unreadable, require_within_limit
from verifier.documents.pdf import pdf_text
from verifier.documents.plain import decode, plain_text
from verifier.documents.rows import csv_documents, jsonl_documents
from verifier.documents.word import docx_text

STANDARD_INPUT = Path("-")
_TEXT_OF = {".pdf": pdf_text, ".docx": docx_text} | dict.fromkeys(
    ("", ".txt", ".text", ".md", ".markdown"), plain_text
)
# What operating systems and Word leave beside people's files.
_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def read_documents(paths: Iterable[Path | str], text_column: str | None = None) -> Iterator[Document | Fault]:
    """Yields the documents in files and folders, in order. The path `-` is standard input.

    `text_column` names the CSV column or JSONL key that holds the text, `text` by default.
    """
    for path in paths:
        yield from _read(Path(path), text_column or "text", frozenset())


def _read(path: Path, text_column: str, ancestors: frozenset[Path]) -> Iterator[Document | Fault]:
    is_piped = path == STANDARD_INPUT and not ancestors
    place = "standard input" if is_piped else str(path)
    try:
        if is_piped:
            yield _whole(place, plain_text(_within_limit(sys.stdin.buffer.read)))
        elif path.is_dir():
            yield from _read_folder(path, text_column, ancestors)
        else:
            yield from _read_file(path, text_column)
    except Unreadable as error:
        yield Fault(place, str(error))
    except OSError as error:
        yield Fault(place, f"{error.strerror or error}; check the path and its permissions")


def _read_folder(folder: Path, text_column: str, ancestors: frozenset[Path]) -> Iterator[Document | Fault]:
    if folder.resolve() in ancestors:  # a link that leads back up
        return
    members = sorted(member for member in folder.iterdir() if not member.name.startswith(_LITTER))
    if not members and not ancestors:
        raise Unreadable("the folder is empty; give one that holds documents")
    for member in members:
        if member.is_file() or member.is_dir():
            yield from _read(member, text_column, ancestors | {folder.resolve()})
        else:
            yield Fault(str(member), "this is a broken link or not a regular file; move it out of the folder")


def _read_file(path: Path, text_column: str) -> Iterator[Document | Fault]:
    suffix = path.suffix.lower()
    if path.name.lower().endswith((".jsonl", ".jsonl.gz", ".ndjson")):
        yield from jsonl_documents(path, text_column)
    elif suffix in (".csv", ".tsv"):
        yield from csv_documents(path, decode(_contents(path)), text_column)
    elif suffix in _TEXT_OF:
        yield _whole(str(path), _TEXT_OF[suffix](_contents(path)))
    else:
        path.stat()  # a missing file has a better message
        raise Unreadable(f"{suffix} files are not read; save it as .txt, .md, .docx, .pdf, .csv or .jsonl")


def _whole(place: str, text: str) -> Document:
    require_within_limit(len(text))
    return Document(place, text, place)


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        return _within_limit(file.read)


def _within_limit(read: Callable[[int], bytes]) -> bytes:
    data = read(limits.MAX_FILE_BYTES + 1)
    if len(data) > limits.MAX_FILE_BYTES:
        raise Unreadable(f"the file is larger than {limits.MAX_FILE_BYTES:,} bytes; split it")
    return data
