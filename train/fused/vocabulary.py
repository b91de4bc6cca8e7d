"""Sorts GPT-2's vocabulary into the classes that the authorial adapters shift."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import torch
from torch import Tensor

from verifier.detectors.fused.language_model import LanguageModelSettings
from verifier.runtime.networks.gpt2 import load_gpt2
from verifier.runtime.windows import tokenise


def order_vocabulary(settings: LanguageModelSettings, texts: Sequence[str], size: int) -> Tensor:
    """The `size` tokens commonest in `texts`: the very commonest, then equal clusters of like embeddings."""
    embeddings = load_gpt2(settings.base).wte.weight
    tokens = np.concatenate(tokenise(settings.base.tokenizer(), texts))
    counts = torch.from_numpy(tokens).bincount(minlength=len(embeddings))
    by_count = counts.argsort(descending=True, stable=True)
    common, rare = by_count[: settings.common_tokens], by_count[settings.common_tokens : size]
    return torch.cat([common, _bisect(rare, embeddings, ceil(len(rare) / settings.clusters))]).int()


def _bisect(tokens: Tensor, embeddings: Tensor, cluster_size: int) -> Tensor:
    """Halves the tokens along their main axis until each part is one cluster. Only the last may be short."""
    if len(tokens) <= cluster_size:
        return tokens
    points = embeddings[tokens] - embeddings[tokens].mean(0)
    axis = points[0]
    for _ in range(10):  # power iteration
        axis = torch.nn.functional.normalize(points.T @ (points @ axis), dim=0)
    ordered = tokens[(points @ axis).argsort(stable=True)]
    half = ceil(len(tokens) / cluster_size) // 2 * cluster_size
    return torch.cat([_bisect(part, embeddings, cluster_size) for part in (ordered[:half], ordered[half:])])
