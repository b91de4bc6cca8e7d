"""Reads labelled texts as samples for training."""

from collections.abc import Sequence
from pathlib import Path

from verifier.documents.labelled import Columns, Labelled, read_labelled

from .samples import Sample


def read_corpora(paths: Sequence[Path], columns: Columns | None = None) -> list[Sample]:
    """All non-empty texts, corpus by corpus, each in the order of its sorted files and their lines."""
    return list(map(_sample, read_labelled(paths, columns)))


def _sample(text: Labelled) -> Sample:
    domain = text.name("domain") or text.name("genre") or "other"
    return Sample(
        text=text.document.text,
        family=text.author,
        topic=text.topic,
        source=text.name("source") or text.collection,
        domain="essay" if domain == "essays" else domain,  # as PAN 2025 spells it
        lang=text.name("lang") or "en",
        attack=text.name("attack"),
    )
