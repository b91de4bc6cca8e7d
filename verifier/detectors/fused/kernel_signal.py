"""The second signal: an extractor, its deep kernel, and each text's distances to the reference sets."""

from collections.abc import Sequence
from threading import Lock

import torch
from torch import Tensor

from verifier.detectors.extractor import Extractor, ExtractorSettings
from verifier.detectors.fused.phi import PooledPhi
from verifier.detectors.fused.reference import SETS, References
from verifier.mmd.kernel import DeepKernel
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware
from verifier.runtime.windows import Stretches, TextMeans, TextStretches, token_ends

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
        self._loading = Lock()
        self._extractor: Extractor | None = None
        self.feature_size = references[SETS[0]].shape[1]
        deep_kernel = DeepKernel(PooledPhi(self.feature_size), q_bandwidth=1.0)
        deep_kernel.load_state_dict(kernel)
        self.references = References(deep_kernel.eval().to(hardware.device), references)

    @property
    def extractor(self) -> Extractor:
        with self._loading:  # a server's threads may ask at once
            if self._extractor is None:
                extractor = Extractor(self.settings, self.hardware)
                extractor.lower_precision(self.profile, self.lora)
                self._extractor = extractor
            return self._extractor

    @torch.no_grad()
    def read(self, texts: Sequence[str], along: bool = False) -> tuple[Tensor, list[Stretches]]:
        """[texts, 2] distances, each the mean over a text's windows; `along` it, those of its stretches."""
        extractor, distances = self.extractor, self.references.distances
        means, stretches = TextMeans(len(texts), len(SETS), self.hardware.device), TextStretches()
        poolings = [extractor.window_features, extractor.stretch_features][: 1 + along]
        for batch, found in extractor.read_states(
            texts, lambda *read: [distances(pool(*read)) for pool in poolings]
        ):
            means.add(batch.windows, found[0])
            if along:
                stretches.add(batch.windows, found[1])
        if not along:
            return means.result(), []
        return means.result(), stretches.result([token_ends(extractor.tokenizer, text) for text in texts])

    @torch.no_grad()
    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        matrix: Tensor = self.references.kernel(self.extractor.text_features(sentences))
        return matrix.cpu()
