"""Scores normalised texts with a model of the default recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from verifier import kernel_signal
from verifier.authorial import AuthorialAdapters, AuthorialReader, log_perplexities
from verifier.chunks import CHUNK_CHARACTERS
from verifier.extractor import ExtractorSettings
from verifier.folder import ModelFolder, Tensors
from verifier.fusion import Fusion, relative_lengths
from verifier.hardware import Hardware
from verifier.kernel_signal import KernelSignal
from verifier.language import is_clearly_not_in
from verifier.language_model import LanguageModel, LanguageModelSettings
from verifier.reference import SETS
from verifier.svm import RbfSvm

MULTILINGUAL = "multilingual-"  # starts the names of that branch's files


@dataclass(frozen=True)
class MultilingualSettings:
    main_language: str  # texts in any other go to this extractor
    extractor: ExtractorSettings


@dataclass(frozen=True)
class DetectorSettings:
    language_model: LanguageModelSettings
    extractor: ExtractorSettings
    authors: tuple[str, ...]  # "human", then the generator families
    adapter_rank: int
    multilingual: MultilingualSettings | None = None

    @property
    def extractors(self) -> dict[str, ExtractorSettings]:
        """For each branch, by the prefix of its files. The main one comes first."""
        return {"": self.extractor} | (
            {MULTILINGUAL: self.multilingual.extractor} if self.multilingual else {}
        )

    def branch_of(self, text: str) -> str:
        is_foreign = self.multilingual and is_clearly_not_in(self.multilingual.main_language, text)
        return MULTILINGUAL if is_foreign else ""

    def new_adapters(self, width: int) -> AuthorialAdapters:
        return AuthorialAdapters(width, self.adapter_rank, len(self.authors), self.language_model.classes)


@dataclass(frozen=True)
class Analysis:
    """One row for each text."""

    readings: Tensor  # [texts, readings], as `AuthorialReader` gives them
    features: Tensor  # [texts, features]: each branch's side by side, and zero where it did not read the text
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
    """Each text is scored alone; a pair only compares two scores. No text may be empty.

    All texts share the authorial models. A text's language picks its branch: a kernel signal and a fusion.
    """

    def __init__(
        self, settings: DetectorSettings, tensors: Callable[[str], Tensors], hardware: Hardware
    ) -> None:
        self.settings = settings
        self.svm = RbfSvm(**tensors("svm"))
        self.fusions = {branch: Fusion(**tensors(f"{branch}fusion")) for branch in settings.extractors}
        self.kernels = {
            branch: KernelSignal(extractor, hardware, *(tensors(branch + f) for f in kernel_signal.FILES))
            for branch, extractor in settings.extractors.items()
        }
        language_model = LanguageModel(settings.language_model, tensors("vocabulary")["order"], hardware)
        language_model.lower_precision(tensors("language-model-profile"))
        adapters = settings.new_adapters(language_model.width)
        adapters.load_state_dict(tensors("adapters"))
        self.reader = AuthorialReader(language_model, adapters)
        # Loaded now, so that a missing base model stops a run before it starts.
        self.extractor = self.kernels[""].extractor
        self.chunk_characters = CHUNK_CHARACTERS[hardware.device]

    @classmethod
    def load(cls, folder: ModelFolder, hardware: Hardware) -> "Detector":
        return cls(folder.settings(DetectorSettings), folder.tensors, hardware)

    @property
    def fusion(self) -> Fusion:
        """The main branch's, whose pair scale serves all pairs."""
        return self.fusions[""]

    @torch.no_grad()
    def analyse(self, texts: Sequence[str]) -> Analysis:
        readings, lengths = self.reader.read_texts(texts), relative_lengths(texts)
        margin = self.svm.margin(svm_features(readings, lengths))
        distances, parts = torch.zeros(len(texts), len(SETS)), torch.zeros(len(texts), 3)
        features = {
            name: torch.zeros(len(texts), kernel.feature_size) for name, kernel in self.kernels.items()
        }
        branches = list(map(self.settings.branch_of, texts))
        for branch in set(branches):
            rows = [row for row, chosen in enumerate(branches) if chosen == branch]
            distances[rows], features[branch][rows] = self.kernels[branch].read([texts[row] for row in rows])
            parts[rows] = self.fusions[branch].parts(margin[rows], distances[rows], lengths[rows])
        return Analysis(readings, torch.cat(list(features.values()), dim=1), margin, distances, parts)

    def log_odds(self, texts: Sequence[str]) -> Tensor:
        """That a machine wrote each text. A repeated text is read once."""
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return self.analyse(list(row_of)).log_odds[[row_of[text] for text in texts]]

    def pair_log_odds(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        """That the second text of each pair is the human one."""
        first, second = self.log_odds([text for pair in pairs for text in pair]).view(-1, 2).T
        scaled: Tensor = self.fusion.pair_scale * (first - second)
        return scaled

    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        return self.kernels[""].kernel_matrix(sentences)


def svm_features(readings: Tensor, lengths: Tensor) -> Tensor:
    return torch.cat([readings, lengths[:, None]], dim=1)
