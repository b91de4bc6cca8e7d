"""Writes files so that none is lost, and so that a failure or an early reader never meets half of one."""

import os
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verifier.errors import VerifierError


def require_replaceable(
    path: Path | str, reads: Iterable[Path | str], is_ours: Callable[[Path], bool]
) -> None:
    """Refuses an output that would destroy an input, or anything else that verifier did not write.

    A folder among `reads` stands for everything in it. `is_ours` is asked only about a folder, or a
    regular file that is not empty.
    """
    path = Path(path)
    if not path.exists():
        return
    for read in map(Path, reads):
        if read.exists() and (_reaches(read, path) or read.resolve().is_relative_to(path.resolve())):
            raise VerifierError(f"{path} is part of the input, which would be lost; choose another output.")
    if path.is_file() and not path.stat().st_size:
        return
    if not ((path.is_file() or path.is_dir()) and is_ours(path)):
        raise VerifierError(f"{path} was not written by this command; move it, or choose another output.")


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yields a scratch path, which takes the place and permissions of `path` only if the block succeeds."""
    path = Path(path)
    unfinished = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
        if mode is not None:
            unfinished.touch(mode | stat.S_IRUSR | stat.S_IWUSR)  # as private as `path` from its first byte
        yield unfinished
        with unfinished.open("r+b") as file:
            os.fsync(file.fileno())
        if mode is not None:
            with suppress(PermissionError):  # some file systems have no permissions to set
                unfinished.chmod(mode)
        unfinished.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, unfinished, str(unfinished)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _reaches(read: Path, path: Path) -> bool:
    """Compares the files themselves, since links and case-blind disks give one file many names."""
    within = read.rglob("*") if read.is_dir() else ()
    return read.samefile(path) or any(each.exists() and each.samefile(path) for each in within)
