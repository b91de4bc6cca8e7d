"""What was measured on each text, kept on disk. Delete the folder after a change to how it is measured."""

from collections.abc import Callable, Sequence
from typing import Any

import joblib

from verifier.chunks import chunks
from verifier.progress import track

FOLDER = ".cache/benchmarks"
# What a stopped run loses at most.
CHUNK_CHARACTERS = 100_000


def for_each_text(
    name: object, measure: Callable[[Sequence[str]], Sequence[Any]], texts: Sequence[str]
) -> list[Any]:
    """`measure` gives a value for each text, and is asked only for texts that are new under `name`."""
    kept = joblib.Memory(FOLDER, verbose=0).cache(_value, ignore=["value"])
    new = [text for text in dict.fromkeys(texts) if not kept.check_call_in_cache(name, text, None)]
    for chunk in track(list(chunks(new, len, CHUNK_CHARACTERS)), "Reading"):
        for text, value in zip(chunk, measure(chunk), strict=True):
            kept(name, text, value)
    return [kept(name, text, None) for text in texts]


def _value(name: object, text: str, value: Any) -> Any:
    return value
