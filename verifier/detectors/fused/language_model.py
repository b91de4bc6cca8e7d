"""One pass of the shared, frozen GPT-2: all that the authorial adapters and the token statistics need."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log
from typing import TypeVar

import torch
from torch import Tensor, nn

from verifier.runtime.base_models import Pretrained
from verifier.runtime.hardware import Hardware
from verifier.runtime.networks.gpt2 import load_gpt2
from verifier.runtime.precision import PLAIN_LINEARS, lower_precision, measure_profile
from verifier.runtime.windows import Batch, Framing, run_texts

Kept = TypeVar("Kept")
# Far enough below any logit to have no probability, near enough that its exponential is not denormal.
PADDING_LOGIT = -60.0
# Exponentials are taken to base 2: on AMD's CPUs, PyTorch's `exp` takes over three times as long as `exp2`.
LN_2 = log(2)


@dataclass(frozen=True)
class LanguageModelSettings:
    base: Pretrained
    window_tokens: int = 255
    common_tokens: int = 768  # each a class of its own
    clusters: int = 256  # of equal size, for the other listed tokens

    @property
    def classes(self) -> int:
        return self.common_tokens + self.clusters


@dataclass(frozen=True)
class Predictions:
    """What the model expected at each token of a batch, window after window, without padding."""

    hidden: Tensor  # [tokens, width]
    class_mass: Tensor  # [tokens, classes]: the probability of each class, given that a listed token comes
    token_class: Tensor  # [tokens]: the class of the token that came, or `classes` if it is unlisted
    log_prob: Tensor  # [tokens], of the token that came; likewise below
    entropy: Tensor
    variance: Tensor  # of the log-probability, had the model drawn the token
    rank: Tensor  # 1 for the likeliest token


class LanguageModel(nn.Module):
    """`vocabulary_order` lists the common tokens, then cluster after cluster, so a class is a slice.

    The softmax runs over the listed tokens and the token that came, so a short list makes it cheap.
    """

    def __init__(self, settings: LanguageModelSettings, vocabulary_order: Tensor, hardware: Hardware) -> None:
        super().__init__()
        self.settings, self.hardware = settings, hardware
        self.tokenizer = settings.base.tokenizer()
        self.trunk = load_gpt2(settings.base)
        start = self.trunk.config.bos_token_id
        self.framing = Framing((start,), (), start)
        self.width = self.trunk.config.n_embd
        self.cluster_size = ceil((len(vocabulary_order) - settings.common_tokens) / settings.clusters)
        embeddings = self.trunk.wte.weight
        # Softmax ignores a shared shift, and without it GPT-2's logits lie too far from zero to round.
        self.mean_embedding = nn.Buffer(torch.from_numpy(embeddings.numpy().mean(0)))
        order = vocabulary_order.long()
        self.unlisted = settings.common_tokens + settings.clusters * self.cluster_size  # the last column
        self.column = nn.Buffer(torch.full([len(embeddings)], self.unlisted))
        self.column[order] = torch.arange(len(order))
        self.output = self._output_layer(order)
        self.to(hardware.device)

    def _output_layer(self, order: Tensor) -> nn.Linear:
        size = self.unlisted + 1
        weight, bias = torch.zeros(size, self.width), torch.zeros(size)
        weight[: len(order)] = self._output_rows(order)
        bias[len(order) :] = PADDING_LOGIT
        layer = nn.Linear(self.width, size, device="meta")
        layer.weight, layer.bias = nn.Parameter(weight, False), nn.Parameter(bias, False)
        return layer

    def _output_rows(self, tokens: Tensor) -> Tensor:
        rows: Tensor = self.trunk.wte(tokens).sub_(self.mean_embedding)
        return rows

    def measure_profile(self, texts: Sequence[str]) -> dict[str, Tensor]:
        return measure_profile(self, lambda: list(self.read(texts, lambda batch, _: batch)))

    def lower_precision(self, profile: Mapping[str, Tensor]) -> None:
        lower_precision(self, profile, self.hardware.precision, PLAIN_LINEARS, self.hardware.workers)
        if self.hardware.precision == "int8":
            self.settings.base.load_into(self.trunk)  # lets go of the float32 weights
            for block in self.trunk.h:
                block.activation = nn.GELU()  # four times as fast as GPT-2's, and within 0.0005 of it

    def read(
        self, texts: Sequence[str], keep: Callable[[Batch, Predictions], Kept]
    ) -> Iterator[tuple[Batch, Kept]]:
        """What `keep` makes of each batch's predictions, in no set order."""
        size = self.settings.window_tokens
        return run_texts(
            lambda batch: keep(batch, self(batch)), self.tokenizer, texts, size, self.framing, self.hardware
        )

    def forward(self, batch: Batch) -> Predictions:
        hidden = batch.at_own(self.trunk(batch.ids), shift=-1)
        tokens = batch.at_own(batch.ids)
        columns = self.column[tokens]
        unlisted = (self._output_rows(tokens) * hidden).sum(1).where(columns == self.unlisted, PADDING_LOGIT)
        pieces, rows = ceil(len(hidden) / self.hardware.product_rows), self.hardware.softmax_rows
        parts: list[tuple[Tensor, ...]] = []
        for states, targets, last in zip(
            *(t.tensor_split(pieces) for t in (hidden, columns, unlisted)), strict=True
        ):
            logits = self.output(states).float()
            logits[:, self.unlisted] = last
            parts += map(self._summarise, logits.split(rows), targets.split(rows))
        class_mass, *statistics = (torch.cat(part) for part in zip(*parts, strict=True))
        return Predictions(hidden, class_mass, self.classes_of(columns), *statistics)

    def classes_of(self, columns: Tensor) -> Tensor:
        common = self.settings.common_tokens
        return torch.where(columns < common, columns, common + (columns - common) // self.cluster_size)

    def _summarise(self, logits: Tensor, columns: Tensor) -> tuple[Tensor, ...]:
        """Class mass, log-probability, entropy, variance and rank, from one exp. Overwrites `logits`."""
        logits.sub_(logits.amax(1, keepdim=True)).mul_(1 / LN_2)
        chosen = logits.gather(1, columns[:, None])
        weights = logits.exp2()
        common = self.settings.common_tokens
        clusters = weights[:, common : self.unlisted].unflatten(1, (-1, self.cluster_size)).sum(2)
        mass = torch.cat([weights[:, :common], clusters], dim=1)
        listed = mass.sum(1)
        total = listed + weights[:, self.unlisted]
        mean = weights.mul_(logits).sum(1) * LN_2 / total
        mean_square = weights.mul_(logits).sum(1) * LN_2**2 / total
        rank = logits.gt_(chosen).sum(1) + 1
        log_total = total.log()
        log_prob = chosen[:, 0] * LN_2 - log_total
        return mass / listed[:, None], log_prob, log_total - mean, mean_square - mean**2, rank
