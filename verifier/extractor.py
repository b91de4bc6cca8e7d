"""The feature extractor f̂ of Eq. 2: RoBERTa's hidden states, averaged over each window."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from verifier.base_models import BaseModel
from verifier.hardware import Hardware
from verifier.precision import lower_precision, measure_profile
from verifier.windows import Batch, Framing, TextMeans, Window, run_texts


@dataclass(frozen=True)
class ExtractorSettings:
    base: BaseModel
    layers: tuple[int, ...]  # read, counting from 1; those above the last are never loaded
    window_tokens: int = 126


class Extractor(nn.Module):
    """Starts as the untouched base model in float32."""

    def __init__(self, settings: ExtractorSettings, hardware: Hardware) -> None:
        super().__init__()
        self.settings, self.hardware = settings, hardware
        self.tokenizer = settings.base.tokenizer()
        network = settings.base.network(num_hidden_layers=max(settings.layers), add_pooling_layer=False)
        self.network = network.to(hardware.device)
        config = network.config
        self.framing = Framing((config.bos_token_id,), (config.eos_token_id,), config.pad_token_id)
        self.feature_size: int = config.hidden_size * len(settings.layers)

    def merge_lora(self, lora: Mapping[str, Tensor]) -> None:
        """Adds `NAME.up @ NAME.down` to each named layer, so that tuning costs nothing when scoring."""
        for name in {key.rpartition(".")[0] for key in lora}:
            weight = self.network.get_parameter(f"{name}.weight")
            weight += (lora[f"{name}.up"].double() @ lora[f"{name}.down"].double()).to(weight)

    def measure_profile(self, texts: Sequence[str]) -> dict[str, Tensor]:
        return measure_profile(self.network, lambda: list(self.read(texts)))

    def lower_precision(self, profile: Mapping[str, Tensor]) -> None:
        lower_precision(self.network, profile, self.hardware.precision)

    def token_states(self, batch: Batch) -> list[Tensor]:
        """One [windows, length, width] tensor for each layer that is read."""
        states = self.network(batch.ids, attention_mask=batch.mask, output_hidden_states=True).hidden_states
        return [states[layer] for layer in self.settings.layers]

    def forward(self, batch: Batch) -> Tensor:
        """[windows, feature_size]"""
        weights = (batch.mask / batch.mask.sum(1, keepdim=True))[..., None]
        return torch.cat([(states * weights).sum(1) for states in self.token_states(batch)], dim=1)

    def read(self, texts: Sequence[str]) -> Iterator[tuple[Sequence[Window], Tensor]]:
        """Windows and their features, a batch at a time and in no set order."""
        size = self.settings.window_tokens
        for batch, features in run_texts(self, self.tokenizer, texts, size, self.framing, self.hardware):
            yield batch.windows, features

    def text_features(self, texts: Sequence[str]) -> Tensor:
        """[texts, feature_size]: the mean over each text's tokens."""
        means = TextMeans(len(texts), self.feature_size, self.hardware.device)
        for windows, features in self.read(texts):
            means.add(windows, features)
        return means.result()
