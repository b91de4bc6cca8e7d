"""Scores normalised texts with a model of the default recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from verifier.authorial import AuthorialAdapters, AuthorialReader, log_perplexities
from verifier.extractor import Extractor, ExtractorSettings
from verifier.folder import ModelFolder, Tensors
from verifier.fusion import Fusion, relative_lengths
from verifier.hardware import Hardware
from verifier.language_model import LanguageModel, LanguageModelSettings
from verifier.mmd.kernel import DeepKernel
from verifier.phi import PooledPhi
from verifier.reference import SETS, References
from verifier.svm import RbfSvm
from verifier.windows import TextMeans


@dataclass(frozen=True)
class DetectorSettings:
    language_model: LanguageModelSettings
    extractor: ExtractorSettings
    authors: tuple[str, ...]  # "human", then the generator families
    adapter_rank: int

    def new_adapters(self, width: int) -> AuthorialAdapters:
        return AuthorialAdapters(width, self.adapter_rank, len(self.authors), self.language_model.classes)


@dataclass(frozen=True)
class Analysis:
    """One row for each text."""

    readings: Tensor  # [texts, readings], as `AuthorialReader` gives them
    features: Tensor  # [texts, features]: the extractor's
    margin: Tensor  # [texts]: the SVM's, positive for machine
    distances: Tensor  # [texts, 2]: to the human and to the machine reference set
    parts: Tensor  # [texts, 3]: what the perplexities, the kernel and the prior add to the log-odds

    @property
    def log_odds(self) -> Tensor:
        """That a machine wrote the text."""
        return self.parts.sum(1)

    @property
    def log_perplexities(self) -> Tensor:
        return log_perplexities(self.readings)


class Detector:
    """Each text is scored alone; a pair only compares two scores. No text may be empty."""

    chunk_characters = 200_000

    def __init__(self, folder: ModelFolder, hardware: Hardware) -> None:
        self.settings = folder.settings(DetectorSettings)
        self.svm = RbfSvm(**folder.tensors("svm"))
        self.fusion = Fusion(**folder.tensors("fusion"))

        order = folder.tensors("vocabulary")["order"]
        language_model = LanguageModel(self.settings.language_model, order, hardware)
        language_model.lower_precision(folder.tensors("language-model-profile"))
        adapters = self.settings.new_adapters(language_model.width)
        adapters.load_state_dict(folder.tensors("adapters"))
        self.reader = AuthorialReader(language_model, adapters)

        self.extractor = Extractor(self.settings.extractor, hardware)
        self.extractor.merge_lora(folder.tensors("lora"))
        self.extractor.lower_precision(folder.tensors("extractor-profile"))
        kernel = load_kernel(folder.tensors("kernel"), self.extractor.feature_size).to(hardware.device)
        self.references = References(kernel, folder.tensors("references"))
        if hardware.device == "cuda":
            self.chunk_characters *= 20

    @torch.no_grad()
    def analyse(self, texts: Sequence[str]) -> Analysis:
        readings = self.reader.read_texts(texts)
        means = TextMeans(len(texts), len(SETS) + self.extractor.feature_size, self.extractor.hardware.device)
        for windows, features in self.extractor.read(texts):
            means.add(windows, torch.cat([self.references.distances(features), features], dim=1))
        distances, features = means.result().tensor_split([len(SETS)], dim=1)
        lengths = relative_lengths(texts)
        margin = self.svm.margin(svm_features(readings, lengths))
        return Analysis(readings, features, margin, distances, self.fusion.parts(margin, distances, lengths))

    def log_odds(self, texts: Sequence[str]) -> Tensor:
        """That a machine wrote each text. A repeated text is read once."""
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return self.analyse(list(row_of)).log_odds[[row_of[text] for text in texts]]

    def pair_log_odds(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        """That the second text of each pair is the human one."""
        first, second = self.log_odds([text for pair in pairs for text in pair]).view(-1, 2).T
        scaled: Tensor = self.fusion.pair_scale * (first - second)
        return scaled

    @torch.no_grad()
    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        matrix: Tensor = self.references.kernel(self.extractor.text_features(sentences))
        return matrix.cpu()


def svm_features(readings: Tensor, lengths: Tensor) -> Tensor:
    return torch.cat([readings, lengths[:, None]], dim=1)


def load_kernel(weights: Tensors, feature_size: int) -> DeepKernel:
    kernel = DeepKernel(PooledPhi(feature_size), q_bandwidth=1.0)
    kernel.load_state_dict(weights)
    return kernel.eval()
