"""The feature extractor f̂ of Eq. 2: RoBERTa's hidden states, averaged over each window."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import torch
from torch import Tensor, nn

from verifier.runtime.base_models import Pretrained
from verifier.runtime.hardware import Hardware
from verifier.runtime.networks.encoders import Roberta, load_encoder
from verifier.runtime.precision import FLOAT64_ROWS, LINEARS, PLAIN_LINEARS, lower_precision, measure_profile
from verifier.runtime.windows import Batch, Framing, TextMeans, Window, run_texts, stretch_means

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class ExtractorSettings:
    base: Pretrained
    layers: tuple[int, ...]  # read, counting from 1; those above the last are never loaded
    window_tokens: int = 126


class Extractor(nn.Module):
    """Starts as the untouched base model in float32."""

    def __init__(self, settings: ExtractorSettings, hardware: Hardware) -> None:
        super().__init__()
        self.settings, self.hardware = settings, hardware
        self.tokenizer = settings.base.tokenizer()
        network = load_encoder(settings.base, max(settings.layers))
        self.network = network.to(hardware.device)
        config = network.config
        self.framing = Framing((config.bos_token_id,), (config.eos_token_id,), config.pad_token_id)
        self.feature_size: int = config.hidden_size * len(settings.layers)

    def merge_lora(self, lora: Mapping[str, Tensor]) -> None:
        """Adds `NAME.up @ NAME.down` to each named layer, so that tuning costs nothing when scoring."""
        for name in {key.rpartition(".")[0] for key in lora}:
            weight = self.network.get_parameter(f"{name}.weight")
            weight.data = _merged(lora, name, weight.data)

    def measure_profile(self, texts: Sequence[str]) -> dict[str, Tensor]:
        return measure_profile(self.network, lambda: list(self.read(texts)))

    def lower_precision(self, profile: Mapping[str, Tensor], lora: Mapping[str, Tensor] = {}) -> None:
        """`lora` is merged on the way, which spares holding all of the merged weights in float32."""
        precision, workers = self.hardware.precision, self.hardware.workers
        linears = PLAIN_LINEARS if isinstance(self.network, Roberta) else LINEARS
        lower_precision(self.network, profile, precision, linears, workers, partial(_merged, lora))
        if precision == "float32":
            self.merge_lora(lora)
        elif precision == "int8":
            self.settings.base.load_into(self.network)  # lets go of the float32 weights

    def token_states(self, batch: Batch) -> list[Tensor]:
        """One [windows, length, width] tensor for each layer that is read."""
        states = self.network(batch.ids, batch.mask).hidden_states
        return [states[layer] for layer in self.settings.layers]

    def forward(self, batch: Batch) -> Tensor:
        """[windows, feature_size]"""
        return self.window_features(batch, self.token_states(batch))

    def window_features(self, batch: Batch, states: Sequence[Tensor]) -> Tensor:
        weights = (batch.mask / batch.mask.sum(1, keepdim=True))[..., None]
        return torch.cat([(layer * weights).sum(1) for layer in states], dim=1)

    def stretch_features(self, batch: Batch, states: Sequence[Tensor]) -> Tensor:
        """[stretches, feature_size], window after window. Each stretch was read with all of its window."""
        return torch.cat([stretch_means(batch.windows, batch.at_own(layer)) for layer in states], dim=1)

    def read_states(
        self, texts: Sequence[str], keep: Callable[[Batch, Sequence[Tensor]], Kept]
    ) -> Iterator[tuple[Batch, Kept]]:
        """What `keep` makes of each batch's `token_states`, in no set order."""

        def run(batch: Batch) -> Kept:
            return keep(batch, self.token_states(batch))

        return run_texts(run, self.tokenizer, texts, self.settings.window_tokens, self.framing, self.hardware)

    def read(self, texts: Sequence[str]) -> Iterator[tuple[Sequence[Window], Tensor]]:
        """Windows and their features."""
        for batch, features in self.read_states(texts, self.window_features):
            yield batch.windows, features

    def text_features(self, texts: Sequence[str]) -> Tensor:
        """[texts, feature_size]: the mean over each text's tokens."""
        means = TextMeans(len(texts), self.feature_size, self.hardware.device)
        for windows, features in self.read(texts):
            means.add(windows, features)
        return means.result()


def _merged(lora: Mapping[str, Tensor], name: str, weight: Tensor) -> Tensor:
    if f"{name}.up" not in lora:
        return weight
    change, down = torch.empty_like(weight), lora[f"{name}.down"].double()
    for rows, up in zip(change.split(FLOAT64_ROWS), lora[f"{name}.up"].split(FLOAT64_ROWS), strict=True):
        rows.copy_(up.double() @ down)
    return change.add_(weight)
