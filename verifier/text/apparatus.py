"""Finds what surrounds a document's running prose."""

from collections.abc import Sequence

from verifier.text.skipped import Skipped


def find_apparatus(text: str, marked: Sequence[Skipped] = ()) -> list[Skipped]:
    """In order, and apart. `marked` is what the file's own structure claims to be apparatus."""
    return sorted(marked)
