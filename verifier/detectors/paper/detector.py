"""Scores pairs with a model folder of the published recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.paper.distance import SentenceKernel
from verifier.detectors.paper.pairs import index_pairs, pair_signals
from verifier.detectors.paper.perplexity import AuthorialModels
from verifier.detectors.svm import RbfSvm
from verifier.mmd.kernel import Embedding
from verifier.runtime.base_models import Pretrained
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware


@dataclass(frozen=True)
class PaperSettings:
    authors: tuple[str, ...]
    language_model: Pretrained
    extractor: ExtractorSettings
    projection: int

    @property
    def author_files(self) -> list[str]:
        """Numbered, since an author's name comes from the user's corpus."""
        return [f"author-{index:02}" for index in range(len(self.authors))]


class PaperDetector:
    """Holds one authorial model at a time, and reads them all on every call: give it many pairs at once."""

    def __init__(self, folder: ModelFolder, hardware: Hardware) -> None:
        self.folder = folder
        # Enough for scoring to outweigh reading every author's file again.
        self.chunk_characters = 2_000_000 if hardware.device == "cuda" else 50_000
        self.settings = folder.settings(PaperSettings)
        for name in self.settings.author_files:
            folder.tensors(name)  # a damaged file must stop the run now, not fail case after case
        self.authors = AuthorialModels(self.settings.language_model, hardware)
        self.sentences = SentenceKernel(self.settings.extractor, self.settings.projection, hardware)
        self.sentences.kernel.load_state_dict(folder.tensors("kernel"))
        reference = folder.tensors("reference")
        self.reference = Embedding(**{key: value.to(hardware.device) for key, value in reference.items()})
        self.svm = RbfSvm(**folder.tensors("svm"))
        self.fusion = folder.tensors("fusion")["weights"]

    def pair_log_odds(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log-odds that text2 is the human one. Texts are normalised and not empty."""
        texts, places = index_pairs(pairs)
        arrays = self.authors.perplexity_arrays(texts, map(self.folder.tensors, self.settings.author_files))
        distances = self.sentences.distances(texts, self.reference)
        # Each pair is scored in one fixed order, so that swapping it changes the sign and no other bit.
        log_odds = pair_signals(self.svm, arrays, distances, places.sort(dim=1).values) @ self.fusion
        return (log_odds * (places[:, 1] - places[:, 0]).sign()).tolist()

    @torch.no_grad()
    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        """Eq. 2 between all sentences, [sentences, sentences] on the CPU."""
        points = self.sentences.embed(self.sentences.features(sentences))
        return self.sentences.kernel.matrix(points, points).cpu()
