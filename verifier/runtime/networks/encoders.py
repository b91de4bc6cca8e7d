"""RoBERTa without its head (Liu et al., 2019), which is also XLM-RoBERTa. ModernBERT is transformers' own."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn

from verifier.runtime.base_models import Pretrained
from verifier.runtime.networks.layers import attend, attention_kernels, embedding


@dataclass(frozen=True)
class EncoderConfig:
    model_type: Literal["roberta", "xlm-roberta", "modernbert"]
    vocab_size: int
    max_position_embeddings: int
    hidden_size: int
    intermediate_size: int
    num_attention_heads: int
    bos_token_id: int
    eos_token_id: int
    pad_token_id: int
    layer_norm_eps: float = 1e-5
    type_vocab_size: int = 1
    hidden_act: Literal["gelu"] = "gelu"


class Encoded(NamedTuple):
    hidden_states: list[Tensor]  # [windows, length, width]: of the embeddings, then of each layer


class Embeddings(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.padding = config.pad_token_id
        self.word_embeddings = embedding(config.vocab_size, config.hidden_size)
        self.token_type_embeddings = embedding(config.type_vocab_size, config.hidden_size)
        self.position_embeddings = embedding(config.max_position_embeddings, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        # Positions count on from the padding token's id, which is the position of all padding.
        positions = self.position_embeddings(mask.cumsum(1) * mask + self.padding)
        tokens = self.word_embeddings(ids) + self.token_type_embeddings.weight[0]
        states: Tensor = self.LayerNorm(tokens + positions)
        return states


class Residual(nn.Module):
    def __init__(self, inputs: int, config: EncoderConfig) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, states: Tensor, found: Tensor) -> Tensor:
        updated: Tensor = self.LayerNorm(states + self.dense(found))
        return updated


class Attention(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        width, self.heads = config.hidden_size, config.num_attention_heads
        self.self = nn.ModuleDict({name: nn.Linear(width, width) for name in ("query", "key", "value")})
        self.output = Residual(width, config)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (project(states) for project in self.self.values())
        updated: Tensor = self.output(states, attend(query, key, value, self.heads, mask[:, None, None]))
        return updated


class Layer(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.attention = Attention(config)
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(config.hidden_size, config.intermediate_size)})
        self.output = Residual(config.intermediate_size, config)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.attention(states, mask)
        updated: Tensor = self.output(states, nn.functional.gelu(self.intermediate["dense"](states)))
        return updated


class Roberta(nn.Module):
    def __init__(self, config: EncoderConfig, depth: int) -> None:
        super().__init__()
        self.config = config
        self.embeddings = Embeddings(config)
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(Layer(config) for _ in range(depth))})

    def forward(self, ids: Tensor, mask: Tensor) -> Encoded:
        states = [self.embeddings(ids, mask)]
        with attention_kernels(ids):
            for layer in self.encoder["layer"].children():
                states.append(layer(states[-1], mask))
        return Encoded(states)


def load_encoder(base: Pretrained, depth: int) -> Any:
    """Its first `depth` layers, frozen. Either kind is called as `Roberta` is, and has a `config`."""
    config = base.config(EncoderConfig)
    if config.model_type == "modernbert":
        from transformers import AutoConfig

        stock = AutoConfig.from_pretrained(base.folder(), local_files_only=True, trust_remote_code=False)
        kinds = stock.layer_types[:depth]
        return base.network(num_hidden_layers=depth, layer_types=kinds, output_hidden_states=True)
    with torch.device("meta"):
        network = Roberta(config, depth)
    base.load_into(network)
    return network
