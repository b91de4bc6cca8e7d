"""Reads normalised texts with a model of the default recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch

from verifier.detectors.fused.fusion import Fusion
from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.fused.signals import SignalSource
from verifier.detectors.interface import CleanText, Parts, Reading, Track
from verifier.runtime.folder import ModelFolder


class FusedDetector:
    def __init__(
        self, settings: FusedSettings, signals: SignalSource, fusions: Mapping[Branch, Fusion]
    ) -> None:
        self.settings, self.signals, self.fusions = settings, signals, fusions

    def read(self, texts: Sequence[CleanText], along: bool = False) -> list[Reading]:
        branches = list(map(self.settings.branch_of, texts))
        readings = {}
        for branch in dict.fromkeys(branches):
            chosen = [clean for clean, its in zip(texts, branches, strict=True) if its is branch]
            readings[branch] = iter(self._read_branch(chosen, branch, along))
        return [next(readings[branch]) for branch in branches]

    def _read_branch(self, texts: Sequence[CleanText], branch: Branch, along: bool) -> list[Reading]:
        signals, fusion = (
            self.signals.read([clean.text for clean in texts], branch, along),
            self.fusions[branch],
        )
        adjustments = torch.stack([fusion.adjustment(clean.language) for clean in texts])
        columns = (
            fusion.parts(signals.margin, signals.distances, signals.lengths, adjustments),
            signals.log_perplexities.exp(),
            fusion.pair_scales(signals.lengths),
        )
        readings = [
            Reading(Parts(*parts), dict(zip(self.settings.authors, array, strict=True)), scale)
            for parts, array, scale in zip(*(column.tolist() for column in columns), strict=True)
        ]
        for row, its in enumerate(signals.along):
            track = Track(its.ends.numpy(), fusion.along(its.margin, its.distances, adjustments[row]).numpy())
            readings[row] = replace(readings[row], along=track, surprise=its.surprise)
        return readings


def load_fusions(folder: ModelFolder, settings: FusedSettings) -> dict[Branch, Fusion]:
    stored = {branch: folder.tensors(branch.file("fusion")) for branch in settings.extractors}
    if folder.manifest.format_version <= 2:
        scale = stored[Branch.MAIN]["pair_scale"]  # served all pairs
        return {branch: Fusion.from_format_2(tensors["weights"], scale) for branch, tensors in stored.items()}
    return {branch: Fusion.from_tensors(tensors) for branch, tensors in stored.items()}
