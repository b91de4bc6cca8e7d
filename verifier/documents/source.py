"""A file on disk or in memory."""

from dataclasses import dataclass
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import BinaryIO

from verifier import limits
from verifier.documents.document import Unreadable


@dataclass(frozen=True)
class InMemory:
    """As much of a Path as the readers use."""

    name: str
    data: bytes

    def open(self, mode: str) -> BufferedReader:
        return BufferedReader(BytesIO(self.data))

    def __str__(self) -> str:
        return self.name


Source = Path | InMemory


def contents(source: Source) -> bytes:
    with source.open("rb") as file:
        return read_whole(file)


def read_whole(file: BinaryIO) -> bytes:
    data = file.read(limits.MAX_FILE_BYTES + 1)
    if len(data) > limits.MAX_FILE_BYTES:
        raise Unreadable(f"the file is larger than {limits.MAX_FILE_BYTES:,} bytes; split it")
    return data
