"""MMD-MP as published: the deep kernel on every token of a sentence, and Eq. 11 averaged over a text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from verifier.detectors.extractor import Extractor, ExtractorSettings
from verifier.mmd.estimators import mmd_to_reference
from verifier.mmd.kernel import DeepKernel, Embedding
from verifier.mmd.networks import PublishedPhi
from verifier.runtime.hardware import Hardware
from verifier.runtime.windows import Batch, Window, cut_windows, run_batches, tokenise, weighted_means
from verifier.text.sentences import split_sentences

SENTENCE_TOKENS = 100  # with the two that frame it
# The authors' starting value for q, for each number in a sentence's matrix.
Q_BANDWIDTH_PER_VALUE = 2 * 30
# φ and q see all 100 rows however short a sentence is, so its own length must not size their batches.
SENTENCES_PER_BATCH = 64


def scored_sentences(text: str) -> list[str]:
    """Those of six or more words; a text that has none stands for itself."""
    return split_sentences(text) or [text]


class SentenceKernel:
    """The untouched extractor under an untrained deep kernel, until weights are loaded into `kernel`."""

    def __init__(self, extractor: ExtractorSettings, projection: int, hardware: Hardware) -> None:
        self.extractor = Extractor(extractor, replace(hardware, workers=1))  # φ needs the cores too
        width = self.extractor.feature_size
        self.kernel = DeepKernel(
            PublishedPhi(SENTENCE_TOKENS, width, projection),
            q_bandwidth=Q_BANDWIDTH_PER_VALUE * SENTENCE_TOKENS * width,
        )
        self.kernel.to(hardware.device).eval()

    def features(self, sentences: Sequence[str]) -> Tensor:
        """[sentences, 100, width] on the CPU: the last layer at each one's first 100 tokens, then zeros."""
        size = self.extractor.settings.window_tokens
        tokenised = tokenise(self.extractor.tokenizer, sentences)
        openings = [Window(index, 0, tokens[:size]) for index, tokens in enumerate(tokenised)]
        features = torch.empty(len(sentences), SENTENCE_TOKENS, self.extractor.feature_size)
        for indices, states in self._read(openings):
            features[indices] = states.cpu()
        return features

    @torch.no_grad()
    def embed(self, features: Tensor) -> Embedding:
        deep = torch.cat([self.kernel.embed(part).deep for part in features.split(SENTENCES_PER_BATCH)])
        return Embedding(features.flatten(1).to(deep), deep)

    @torch.no_grad()
    def distances(self, texts: Sequence[str], reference: Embedding) -> Tensor:
        """[texts]: the mean of Eq. 11 over each text's sentences, a long one counting as several."""
        sentences = [scored_sentences(text) for text in texts]
        text_of = torch.tensor([index for index, group in enumerate(sentences) for _ in group])
        windows = cut_windows(
            self.extractor.tokenizer,
            [sentence for group in sentences for sentence in group],
            self.extractor.settings.window_tokens,
        )
        among_reference = self.kernel.matrix(reference, reference).double()
        owners, distances = [], []
        for indices, states in self._read(windows):
            to_reference = self.kernel.log_matrix(self.embed(states), reference).double().exp()
            distances.append(mmd_to_reference(among_reference, to_reference).cpu())
            owners.append(text_of[indices])
        return weighted_means(torch.cat(distances)[:, None], torch.cat(owners), torch.ones(len(windows)))[
            :, 0
        ]

    def _read(self, windows: Sequence[Window]) -> Iterator[tuple[Tensor, Tensor]]:
        """Which sentences a batch holds, and their [windows, 100, width] features."""
        extractor = self.extractor

        def last_layer(batch: Batch) -> Tensor:
            return extractor.token_states(batch)[-1] * batch.mask[..., None]

        for batch, states in run_batches(last_layer, windows, extractor.framing, extractor.hardware):
            indices = torch.tensor([window.text_index for window in batch.windows])
            for rows in torch.arange(len(indices)).split(SENTENCES_PER_BATCH):
                # Negative padding trims a batch that was rounded up past 100.
                yield (
                    indices[rows],
                    nn.functional.pad(states[rows], (0, 0, 0, SENTENCE_TOKENS - states.shape[1])),
                )
