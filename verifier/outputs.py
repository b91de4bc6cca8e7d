"""Writes files so that a failure, or a reader that comes too early, never meets half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` only if the block succeeds."""
    path = Path(path)
    unfinished = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield unfinished
        with unfinished.open("r+b") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
