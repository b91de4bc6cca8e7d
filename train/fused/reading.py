"""Reads crops with the signals that scoring uses, and keeps what it read."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import torch
from torch import Tensor

from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.fused.signals import Along, SignalReader, Signals
from verifier.detectors.interface import Track
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware

from ..stages import Stages

_WHOLE, _ALONG = ("readings", "lengths", "margin", "distances"), ("ends", "margin", "distances")


class KeptSignals:
    def __init__(
        self, settings: FusedSettings, files: Mapping[str, Tensors], hardware: Hardware, stages: Stages
    ) -> None:
        files = dict(files)
        self._reader = cache(partial(SignalReader, settings, files.__getitem__, hardware))
        self._stages = stages.reading(SignalReader, settings, files, hardware)

    def read(self, texts: Sequence[str], branch: Branch, along: bool = False) -> Signals:
        """The tokens' surprise is left out."""
        label = f"reading with the {branch.value} branch"
        stages = self._stages.reading(KeptSignals, branch, along)
        rows = stages.map(label, partial(self._rows, branch, along), texts)
        sizes = rows["stretches"].tolist()
        columns = (rows[f"along.{name}"].split(sizes) for name in _ALONG if along)
        tracks = [
            Along(ends, margin, distances, Track()) for ends, margin, distances in zip(*columns, strict=True)
        ]
        return Signals(**{name: rows[name] for name in _WHOLE}, along=tracks)

    def _rows(self, branch: Branch, along: bool, texts: Sequence[str]) -> dict[str, Tensor]:
        signals = self._reader().read(texts, branch, along)
        rows = {name: getattr(signals, name) for name in _WHOLE}
        rows["stretches"] = torch.tensor([len(each.ends) for each in signals.along], dtype=torch.long)
        return rows | {
            f"along.{name}": torch.cat([getattr(each, name) for each in signals.along])
            for name in _ALONG
            if along
        }
