"""What both networks are made of."""

import torch
from torch import Tensor, nn


def embedding(rows: int, width: int) -> nn.Embedding:
    """Left empty: drawing normal values on the meta device would import PyTorch's compiler."""
    return nn.Embedding.from_pretrained(torch.empty(rows, width))  # type: ignore[no-any-return]


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """All are [windows, length, width]. A token sees those that `mask` marks, or else those up to itself."""
    query, key, value = (each.unflatten(2, (heads, -1)).transpose(1, 2) for each in (query, key, value))
    seen = nn.functional.scaled_dot_product_attention(query, key, value, mask, is_causal=mask is None)
    return seen.transpose(1, 2).flatten(2)
