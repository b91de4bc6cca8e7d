"""A verifier whose networks read each text once, so that all the benchmarks share one reading."""

from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.cache import for_each_text
from verifier import Verifier
from verifier.cli.options import load_verifier
from verifier.detectors.fused.settings import Branch
from verifier.detectors.fused.signals import Signals, SignalSource

COLUMNS = ("readings", "lengths", "margin", "distances")


class CachedSignals:
    def __init__(self, signals: SignalSource, name: str) -> None:
        self.signals, self.name = signals, name

    def read(self, texts: Sequence[str], branch: Branch, along: bool = False) -> Signals:
        def rows(new: Sequence[str]) -> list[tuple]:
            found = self.signals.read(new, branch, along=True)
            return list(zip(*(getattr(found, name).tolist() for name in COLUMNS), found.along, strict=True))

        *columns, tracks = zip(*for_each_text((self.name, branch.value), rows, texts), strict=True)
        return Signals(*map(torch.tensor, columns), tracks if along else ())


def kept_verifier(model: Path | None) -> Verifier:
    verifier = load_verifier(model, "auto")
    files = verifier.folder.manifest.checksums
    networks = [
        checksum for name, checksum in files.items() if "fusion" not in name and "calibration" not in name
    ]
    detector = verifier.model.detector
    detector.signals = CachedSignals(detector.signals, repr([networks, verifier.hardware]))
    return verifier
