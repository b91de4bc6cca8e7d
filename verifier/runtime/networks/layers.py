"""What both networks are made of."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

# Not cuDNN, which plans for each new shape: seconds in all, to gain a few percent.
_GPU_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def embedding(rows: int, width: int) -> nn.Embedding:
    """Left empty: drawing normal values on the meta device would import PyTorch's compiler."""
    return nn.Embedding.from_pretrained(torch.empty(rows, width))  # type: ignore[no-any-return]


def attention_kernels(ids: Tensor) -> AbstractContextManager[object]:
    """Enter it once for a whole network, since that takes as long as launching several kernels."""
    return sdpa_kernel(_GPU_KERNELS) if ids.is_cuda else nullcontext()


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """All are [windows, length, width]. A token sees those that `mask` marks, or else those up to itself."""
    query, key, value = (each.unflatten(2, (heads, -1)).transpose(1, 2) for each in (query, key, value))
    seen = nn.functional.scaled_dot_product_attention(query, key, value, mask, is_causal=mask is None)
    return seen.transpose(1, 2).flatten(2)
