"""Groups a stream of texts into chunks, so that memory stays flat."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
# For each device: enough text to fill its batches.
CHUNK_CHARACTERS = {"cpu": 200_000, "cuda": 4_000_000}
# The least that an item counts for, which bounds the number of short texts in a chunk.
_CHARACTERS_PER_ITEM = 400


def chunks(items: Iterable[Item], length: Callable[[Item], int], characters: int) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += max(length(item), _CHARACTERS_PER_ITEM)
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
