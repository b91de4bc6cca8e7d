"""Weighs the two signals by what the text allows: its length and its language."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from verifier.language import identify_language

# The lengths that training covers, in characters. Nothing is extrapolated beyond them.
SHORTEST, TYPICAL, LONGEST = 130, 500, 1500


@dataclass(frozen=True)
class Context:
    length: Tensor  # [texts]: log of the length over the typical one
    english: Tensor  # [texts]: 1 or 0

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Context":
        characters = torch.tensor([len(text) for text in texts]).clamp(SHORTEST, LONGEST)
        english = torch.tensor([float(identify_language(text) == "en") for text in texts])
        return cls((characters / TYPICAL).log(), english)


def fusion_terms(margin: Tensor, distances: Tensor, context: Context) -> Tensor:
    """[texts, 3, 3]: the terms of the perplexity part, of the kernel part and of the prior.

    GPT-2 models English. In other languages its perplexities follow the topic and can rank the classes
    backwards, so there the kernel decides alone.
    """
    one = torch.ones_like(margin)
    signals = torch.stack([margin * context.english, distances[:, 0] - distances[:, 1], one], dim=1)
    conditions = torch.stack([one, context.length, 1 - context.english], dim=1)
    return signals[:, :, None] * conditions[:, None, :]


@dataclass(frozen=True)
class Fusion:
    weights: Tensor  # [3, 3], one for each of the `fusion_terms`
    pair_scale: Tensor  # turns the difference of two texts' log-odds into the pair's

    def parts(self, margin: Tensor, distances: Tensor, context: Context) -> Tensor:
        """[texts, 3]: perplexity, kernel and prior. They sum to the log-odds of a machine author."""
        return (fusion_terms(margin, distances, context) * self.weights).sum(2)
