"""The second signal: an extractor, its deep kernel, and each text's distances to the reference sets."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from verifier.extractor import Extractor, ExtractorSettings
from verifier.folder import Tensors
from verifier.hardware import Hardware
from verifier.mmd.kernel import DeepKernel
from verifier.phi import PooledPhi
from verifier.reference import SETS, References
from verifier.windows import TextMeans

# A model folder's files for one signal, in the order of the constructor's arguments.
FILES = ("lora", "extractor-profile", "kernel", "references")


class KernelSignal:
    """The base model is fetched and loaded on first use."""

    def __init__(
        self,
        settings: ExtractorSettings,
        hardware: Hardware,
        lora: Tensors,
        profile: Tensors,
        kernel: Tensors,
        references: Tensors,
    ) -> None:
        self.settings, self.hardware, self.lora, self.profile = settings, hardware, lora, profile
        self.feature_size = references[SETS[0]].shape[1]
        deep_kernel = DeepKernel(PooledPhi(self.feature_size), q_bandwidth=1.0)
        deep_kernel.load_state_dict(kernel)
        self.references = References(deep_kernel.eval().to(hardware.device), references)

    @cached_property
    def extractor(self) -> Extractor:
        extractor = Extractor(self.settings, self.hardware)
        extractor.merge_lora(self.lora)
        extractor.lower_precision(self.profile)
        return extractor

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """[texts, 2] distances and [texts, feature_size] features, each the mean over a text's windows."""
        means = TextMeans(len(texts), len(SETS) + self.feature_size, self.hardware.device)
        for windows, features in self.extractor.read(texts):
            means.add(windows, torch.cat([self.references.distances(features), features], dim=1))
        distances, features = means.result().tensor_split([len(SETS)], dim=1)
        return distances, features

    @torch.no_grad()
    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        matrix: Tensor = self.references.kernel(self.extractor.text_features(sentences))
        return matrix.cpu()
