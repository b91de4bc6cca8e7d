"""Weighs the two signals, by how much text there is."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

# The lengths that training covers, in characters. Nothing is extrapolated beyond them.
SHORTEST, TYPICAL, LONGEST = 130, 500, 1500


def relative_lengths(texts: Sequence[str]) -> Tensor:
    """[texts]: the logarithm of each length over the typical one."""
    return (torch.tensor([len(text) for text in texts]).clamp(SHORTEST, LONGEST) / TYPICAL).log()


def fusion_terms(margin: Tensor, distances: Tensor, lengths: Tensor) -> Tensor:
    """[texts, 3, 2]: the perplexity signal, the kernel signal and the prior, each alone and times length."""
    signals = torch.stack([margin, distances[:, 0] - distances[:, 1], torch.ones_like(margin)], dim=1)
    return torch.stack([signals, signals * lengths[:, None]], dim=2)


@dataclass(frozen=True)
class Fusion:
    weights: Tensor  # [3, 2], one for each of the `fusion_terms`
    pair_scale: Tensor  # turns the difference of two texts' log-odds into the pair's

    def parts(self, margin: Tensor, distances: Tensor, lengths: Tensor) -> Tensor:
        """[texts, 3]: perplexity, kernel and prior. They sum to the log-odds of a machine author."""
        return (fusion_terms(margin, distances, lengths) * self.weights).sum(2)
