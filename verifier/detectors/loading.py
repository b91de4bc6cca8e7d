"""Opens a model folder as whichever recipe made it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from verifier.chunks import CHUNK_CHARACTERS
from verifier.detectors.fused.detector import FusedDetector, load_fusions
from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.fused.signals import SignalReader
from verifier.detectors.interface import CleanText, Detector, PairScorer
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware


@dataclass(frozen=True)
class Model:
    """It has a detector, a pair scorer, or both."""

    chunk_characters: int  # how much text to give it at once
    kernel_matrix: Callable[[Sequence[CleanText]], Tensor]  # its deep kernel between normalised sentences
    detector: Detector | None = None
    pair_scorer: PairScorer | None = None


def load_model(folder: ModelFolder, hardware: Hardware) -> Model:
    if folder.manifest.recipe == "paper":
        from verifier.detectors.paper.detector import PaperDetector  # which imports transformers

        paper = PaperDetector(folder, hardware)
        return Model(
            paper.chunk_characters,
            lambda sentences: paper.kernel_matrix([each.text for each in sentences]),
            pair_scorer=paper,
        )
    settings = folder.settings(FusedSettings)
    signals = SignalReader(settings, folder.tensors, hardware)
    main = signals.kernels[Branch.MAIN]
    _ = main.extractor  # loaded now, so that a missing base model stops a run before it starts
    detector = FusedDetector(settings, signals, load_fusions(folder, settings))
    return Model(CHUNK_CHARACTERS[hardware.device], signals.kernel_matrix, detector)
