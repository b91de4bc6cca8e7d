"""ZIP archives, read in memory and within limits. DOCX and ODT files are such archives too."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from gzip import BadGzipFile, GzipFile
from io import BytesIO
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from verifier import limits
from verifier.documents.document import Unreadable
from verifier.documents.encodings import decode_names

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800


class Exhausted(Exception):
    """An archive is past a limit, so no more of it is read."""


class Allowance:
    """What one file given by the user may still unpack to, with all that is nested in it."""

    def __init__(self) -> None:
        self._bytes = limits.MAX_ARCHIVE_BYTES
        self._members = limits.MAX_ARCHIVE_MEMBERS

    def spend(self, *, size: int = 0, members: int = 0) -> None:
        self._bytes -= size
        self._members -= members
        if self._bytes < 0:
            raise Exhausted(f"the archive unpacks to more than {limits.MAX_ARCHIVE_BYTES:,} bytes")
        if self._members < 0:
            raise Exhausted(f"the archive holds more than {limits.MAX_ARCHIVE_MEMBERS:,} files")

    def spend_on_gzip(self, data: bytes) -> None:
        """Counts what `data` unpacks to, if it is gzipped: no header can be trusted with that."""
        with suppress(BadGzipFile, EOFError, zlib.error), GzipFile(fileobj=BytesIO(data)) as stream:
            while piece := stream.read(2**16):
                self.spend(size=len(piece))


class Archive:
    def __init__(self, file: BinaryIO, allowance: Allowance) -> None:
        self._allowance = allowance
        with _damage_reported():
            self._zip = ZipFile(file)

    def members(self) -> list[tuple[str, ZipInfo]]:
        """Each file with its name as its owner saw it, in order of name."""
        members = self._zip.infolist()
        self._allowance.spend(members=len(members))
        # Without the flag, zipfile takes any name for code page 437, which gives its bytes back.
        unflagged = [
            each for each in members if not each.flag_bits & _UTF8_FLAG and not each.filename.isascii()
        ]
        decoded = (
            decode_names([each.orig_filename.encode("cp437") for each in unflagged]) if unflagged else []
        )
        names = dict(zip(unflagged, decoded, strict=True))
        named = [(names.get(each, each.filename).replace("\\", "/"), each) for each in members]
        files = [(name, each) for name, each in named if not name.endswith("/")]
        return sorted(files, key=lambda file: file[0].split("/"))

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def read(self, member: ZipInfo | str) -> bytes:
        with _damage_reported():
            info = member if isinstance(member, ZipInfo) else self._zip.getinfo(member)
            if info.flag_bits & _ENCRYPTED_FLAG:
                raise Unreadable("the file is encrypted; pack it again without the password")
            if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks others without a bound
                raise Unreadable("the file is packed by an unusual method; unpack the archive first")
            if info.file_size > limits.MAX_FILE_BYTES:
                raise Unreadable(f"the file unpacks to more than {limits.MAX_FILE_BYTES:,} bytes; split it")
            self._allowance.spend(size=info.file_size)
            # No more than the stated size is unpacked. If that is a lie, the checksum fails.
            with self._zip.open(info) as file:
                return file.read(info.file_size + 1)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (
        BadZipFile,
        EOFError,
        KeyError,
        NotImplementedError,
        OverflowError,
        ValueError,
        zlib.error,
    ) as error:
        raise Unreadable("the file is damaged or cut short; save or download it again") from error
