"""The detector's analysis of each text, kept on disk so that benchmarks share one reading."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from verifier import Verifier
from verifier.chunks import chunks
from verifier.detector import Analysis
from verifier.progress import track

CACHE = Path(".cache/analyses")
# What a stopped run loses at most.
CHUNK_CHARACTERS = 100_000


def cached_analysis(verifier: Verifier, texts: Sequence[str]) -> Analysis:
    """`Detector.analyse` of normalised, non-empty texts. Only those that are new to this model are read.

    The cache follows the model and its precision. Delete it after a change to the scoring code.
    """
    folder = CACHE / f"{verifier.fingerprint[:16]}-{verifier.hardware.device}-{verifier.hardware.precision}"
    folder.mkdir(parents=True, exist_ok=True)
    names = [field.name for field in fields(Analysis)]
    rows: dict[str, list[Tensor]] = {}

    def remember(saved: dict[str, Any]) -> None:
        rows.update({key: [saved[name][row] for name in names] for row, key in enumerate(saved["keys"])})

    for file in sorted(folder.glob("*.pt")):
        remember(torch.load(file, weights_only=True))
    new = [text for text in dict.fromkeys(texts) if _key(text) not in rows]
    for chunk in track(list(chunks(new, len, CHUNK_CHARACTERS)), "Reading"):
        saved = vars(verifier.single_text_detector().analyse(chunk)) | {"keys": list(map(_key, chunk))}
        unfinished = folder / f"{uuid.uuid4().hex}.partial"
        torch.save(saved, unfinished)
        unfinished.rename(unfinished.with_suffix(".pt"))
        remember(saved)
    return Analysis(*map(torch.stack, zip(*(rows[_key(text)] for text in texts), strict=True)))


def cached_pair_log_odds(verifier: Verifier, texts: Sequence[str]) -> Tensor:
    """That the second text of each pair is the human one. `texts` lists pair after pair."""
    first, second = cached_analysis(verifier, texts).log_odds.double().view(-1, 2).T
    return verifier.single_text_detector().fusion.pair_scale * (first - second)


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
