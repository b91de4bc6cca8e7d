"""GPT-2 without its output layer (Radford et al., 2019)."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from verifier.runtime.base_models import Pretrained
from verifier.runtime.networks.layers import attend, attention_kernels, embedding


@dataclass(frozen=True)
class Gpt2Config:
    vocab_size: int
    n_positions: int
    n_embd: int
    n_layer: int
    n_head: int
    layer_norm_epsilon: float
    bos_token_id: int
    # Variants that would load, and give wrong results.
    scale_attn_weights: Literal[True] = True
    scale_attn_by_inverse_layer_idx: Literal[False] = False


class Conv1D(nn.Module):
    """GPT-2's linear layer, stored as [inputs, outputs]. `lower_precision` knows it by this name."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(inputs, outputs))
        self.bias = nn.Parameter(torch.empty(outputs))

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.weight.T, self.bias)


class Block(nn.Module):
    def __init__(self, config: Gpt2Config) -> None:
        super().__init__()
        width, self.heads = config.n_embd, config.n_head
        self.ln_1, self.ln_2 = (nn.LayerNorm(width, config.layer_norm_epsilon) for _ in range(2))
        self.attn = nn.ModuleDict({"c_attn": Conv1D(width, 3 * width), "c_proj": Conv1D(width, width)})
        self.mlp = nn.ModuleDict({"c_fc": Conv1D(width, 4 * width), "c_proj": Conv1D(4 * width, width)})
        self.activation = nn.GELU("tanh")

    def forward(self, states: Tensor) -> Tensor:
        query, key, value = self.attn["c_attn"](self.ln_1(states)).chunk(3, dim=2)
        states = states + self.attn["c_proj"](attend(query, key, value, self.heads))
        updated: Tensor = states + self.mlp["c_proj"](self.activation(self.mlp["c_fc"](self.ln_2(states))))
        return updated


class Gpt2(nn.Module):
    def __init__(self, config: Gpt2Config) -> None:
        super().__init__()
        self.config = config
        self.wte = embedding(config.vocab_size, config.n_embd)
        self.wpe = embedding(config.n_positions, config.n_embd)
        self.h = nn.Sequential(*(Block(config) for _ in range(config.n_layer)))
        self.ln_f = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)

    def forward(self, ids: Tensor) -> Tensor:
        """[windows, length, width]. Padding on the right needs no mask, since no token looks that way."""
        with attention_kernels(ids):
            states: Tensor = self.ln_f(self.h(self.wte(ids) + self.wpe.weight[: ids.shape[1]]))
        return states


def load_gpt2(base: Pretrained) -> Gpt2:
    with torch.device("meta"):
        network = Gpt2(base.config(Gpt2Config))
    base.load_into(network)
    return network
