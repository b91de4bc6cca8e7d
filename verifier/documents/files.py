"""Walks paths and archives, and hands each file to the reader for its kind."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from verifier import limits
from verifier.documents.archives import Allowance, Archive, Exhausted
from verifier.documents.document import Document, Fault, OwnReport, Unreadable, require_within_limit
from verifier.documents.formats import reader_for
from verifier.documents.rows import row_documents
from verifier.documents.source import InMemory, Source, contents, read_whole
from verifier.documents.tables import is_table

STANDARD_INPUT = Path("-")
# What operating systems and Word leave beside people's files.
_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")

Found = Iterator[Document | Fault]


@dataclass(frozen=True)
class _Walk:
    text_column: str
    folders: frozenset[Path] = frozenset()  # those that lead here
    archives: int = 0  # how many lead here
    allowance: Allowance = field(default_factory=Allowance)


def read_documents(paths: Iterable[Path | str], text_column: str | None = None) -> Found:
    """Yields the documents in files, folders and ZIP archives, in order. The path `-` is standard input.

    `text_column` names the CSV column or JSONL key that holds the text, `text` by default.
    """
    for path in paths:
        yield from _read(Path(path), _Walk(text_column or "text"))


def read_bytes(name: str, data: bytes, text_column: str | None = None) -> Found:
    """Yields the documents in a file that is held in memory. `name` tells its kind. Nothing is written."""
    return _read(InMemory(name, data), _Walk(text_column or "text"))


def _read(source: Source, walk: _Walk) -> Found:
    is_piped = source == STANDARD_INPUT and not walk.folders
    place = "standard input" if is_piped else str(source)
    try:
        if is_piped:
            yield _whole(InMemory(place, read_whole(sys.stdin.buffer)), walk)
        elif isinstance(source, Path) and source.is_dir():
            yield from _read_folder(source, walk)
        elif source.name.lower().endswith(".zip"):
            yield from _read_archive(source, walk)
        elif is_table(source.name):
            yield from _read_rows(source, walk)
        else:
            yield _whole(source, walk)
    except OwnReport as error:
        if not walk.folders and not walk.archives:
            yield Fault(place, str(error))
    except Exhausted as error:
        if walk.archives:
            raise
        yield Fault(place, f"{error}, and the rest is not read; unpack or split it")
    except Unreadable as error:
        yield Fault(place, str(error))
    except OSError as error:
        yield Fault(place, f"{error.strerror or error}; check the path and its permissions")


def _read_folder(folder: Path, walk: _Walk) -> Found:
    if folder.resolve() in walk.folders:  # a link that leads back up
        return
    members = sorted(member for member in folder.iterdir() if not member.name.startswith(_LITTER))
    if not members and not walk.folders:
        raise Unreadable("the folder is empty; give one that holds documents")
    for member in members:
        if member.is_file() or member.is_dir():
            yield from _read(member, _Walk(walk.text_column, walk.folders | {folder.resolve()}))
        else:
            yield Fault(str(member), "this is a broken link or not a regular file; move it out of the folder")


def _read_archive(source: Source, walk: _Walk) -> Found:
    if walk.archives >= limits.MAX_ARCHIVE_DEPTH:
        raise Unreadable(
            f"archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep; unpack this one first"
        )
    uses: Counter[str] = Counter()
    with source.open("rb") as file:
        archive = Archive(file, walk.allowance)
        for name, member in archive.members():
            parts = [part for part in unicodedata.normalize("NFC", name).split("/") if part.strip(".")]
            if not parts or any(part.startswith(_LITTER) for part in parts):
                continue
            path = "/".join(parts)
            uses[path] += 1
            place = f"{source}/{path}" if uses[path] == 1 else f"{source}/({uses[path]})/{path}"
            try:
                unpacked = InMemory(place, archive.read(member))
            except Unreadable as error:
                yield Fault(place, str(error))
            else:
                yield from _read(unpacked, replace(walk, archives=walk.archives + 1))
    if not uses:
        raise Unreadable("the archive is empty; give one that holds documents")


def _read_rows(source: Source, walk: _Walk) -> Found:
    if walk.archives:
        walk.allowance.spend_on_gzip(contents(source))
    return row_documents(source, walk.text_column)


def _whole(source: Source, walk: _Walk) -> Document:
    if isinstance(source, Path):
        source.stat()  # a missing file has a better message than an unknown kind
    reader = reader_for(source.name)
    data, place = contents(source), str(source)
    seen = reader(data, walk.allowance)
    require_within_limit(len(seen.text))
    return Document(place, seen.text, place, seen.apparatus, seen.hidden_characters, sha256(data).hexdigest())
