"""The two signals of each text, before any fusion. Scoring and training both read texts through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from verifier.detectors.fused.authorial import AuthorialReader, log_perplexities
from verifier.detectors.fused.fusion import TYPICAL, relative_lengths
from verifier.detectors.fused.kernel_signal import FILES, KernelSignal
from verifier.detectors.fused.language_model import LanguageModel
from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.interface import CleanText, Track
from verifier.detectors.svm import RbfSvm
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware
from verifier.runtime.windows import Stretches


@dataclass(frozen=True)
class Along:
    """The signals of one text's stretches, and the surprise of its tokens."""

    ends: Tensor  # [stretches], in characters
    margin: Tensor  # [stretches]: the SVM's, on a typical text's worth of characters around each
    distances: Tensor  # [stretches, 2]
    surprise: Track


@dataclass(frozen=True)
class Signals:
    """One row for each text."""

    readings: Tensor  # [texts, readings], as `AuthorialReader` gives them
    lengths: Tensor  # [texts], from `relative_lengths`
    margin: Tensor  # [texts]: the SVM's, positive for machine
    distances: Tensor  # [texts, 2]: to the human and to the machine reference set
    along: Sequence[Along] = ()

    @property
    def log_perplexities(self) -> Tensor:
        return log_perplexities(self.readings)


class SignalSource(Protocol):
    def read(self, texts: Sequence[str], branch: Branch, along: bool = False) -> Signals: ...


class SignalReader:
    """All texts share the authorial models and the SVM; each branch has a kernel signal of its own."""

    def __init__(
        self, settings: FusedSettings, tensors: Callable[[str], Tensors], hardware: Hardware
    ) -> None:
        self.settings = settings
        self.svm = RbfSvm(**tensors("svm"))
        self.kernels = {
            branch: KernelSignal(extractor, hardware, *(tensors(branch.file(name)) for name in FILES))
            for branch, extractor in settings.extractors.items()
        }
        self.authorial = load_authorial(settings, tensors, hardware)

    @torch.no_grad()
    def read(self, texts: Sequence[str], branch: Branch, along: bool = False) -> Signals:
        readings, local_readings, log_probs = self.authorial.read(texts, along)
        distances, local_distances = self.kernels[branch].read(texts, along)
        lengths = relative_lengths([len(text) for text in texts])
        margin = self.svm.margin(svm_features(readings, lengths))
        tracks = list(map(self._along, local_readings, local_distances, log_probs))
        return Signals(readings, lengths, margin, distances, tracks)

    def kernel_matrix(self, sentences: Sequence[CleanText]) -> Tensor:
        """Each branch's kernel among its own sentences and 0 between branches, which is a kernel too."""
        branches = list(map(self.settings.branch_of, sentences))
        matrix = torch.zeros(len(sentences), len(sentences))
        for branch in dict.fromkeys(branches):
            rows = [row for row, its in enumerate(branches) if its is branch]
            block = self.kernels[branch].kernel_matrix([sentences[row].text for row in rows])
            matrix[torch.tensor(rows)[:, None], rows] = block.to(matrix.dtype)
        return matrix

    def _along(self, readings: Stretches, distances: Stretches, log_probs: Stretches) -> Along:
        ends = distances.ends.numpy()
        middles = (np.concatenate([[0], ends[:-1]]) + ends) // 2
        around = np.maximum(middles - TYPICAL // 2, 0), np.minimum(middles + TYPICAL // 2, ends[-1])
        columns = [
            Track(readings.ends.numpy(), column).means(*around) for column in readings.values.numpy().T
        ]
        lengths = relative_lengths((around[1] - around[0]).tolist())
        margin = self.svm.margin(svm_features(torch.from_numpy(np.stack(columns, axis=1)), lengths))
        bits = -log_probs.values[:, 0] / log(2)
        return Along(distances.ends, margin, distances.values, Track(log_probs.ends.numpy(), bits.numpy()))


def load_authorial(
    settings: FusedSettings, tensors: Callable[[str], Tensors], hardware: Hardware
) -> AuthorialReader:
    language_model = LanguageModel(settings.language_model, tensors("vocabulary")["order"], hardware)
    language_model.lower_precision(tensors("language-model-profile"))
    adapters = settings.new_adapters(language_model.width)
    adapters.load_state_dict(tensors("adapters"))
    return AuthorialReader(language_model, adapters)


def svm_features(readings: Tensor, lengths: Tensor) -> Tensor:
    return torch.cat([readings, lengths[:, None]], dim=1)
