"""The neural peers. They are stock transformers until `lower` is called, and read every token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification
from transformers.activations import NewGELUActivation

from verifier.runtime.base_models import GPT2, OPENAI_DETECTOR, Pretrained
from verifier.runtime.hardware import Hardware
from verifier.runtime.precision import lower_precision, measure_profile
from verifier.runtime.windows import Batch, Framing, TextMeans, cut_windows, run_batches

from . import formulas

SMOLLM = Pretrained("HuggingFaceTB/SmolLM2-135M", "93efa2f097d58c2a74874c7e644dbc9b0cee75a2")
SMOLLM_INSTRUCT = Pretrained(
    "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
)


@dataclass(frozen=True)
class Method:
    name: str
    bases: tuple[Pretrained, ...]  # with one tokenizer
    window_tokens: int
    scores: Callable[[Tensor, Tensor], dict[str, Tensor]]  # of the texts' means and lengths
    statistics: Callable[..., Tensor] | None = None  # of each base's logits and the tokens; None classifies


GPT2_STATISTICS = Method("gpt2", (GPT2,), 1023, formulas.one_model_scores, formulas.one_model_statistics)
FAST_DETECTGPT = Method(
    "fast-detectgpt", (GPT2,), 1023, formulas.fast_detectgpt_scores, formulas.likelihood_statistics
)
OPENAI = Method("openai-detector", (OPENAI_DETECTOR,), 510, lambda means, _: {"OpenAI detector": means[:, 0]})
BINOCULARS = Method(
    "binoculars", (SMOLLM, SMOLLM_INSTRUCT), 1023, formulas.binoculars_scores, formulas.cross_statistics
)


class NeuralPeer:
    def __init__(self, method: Method, hardware: Hardware, dtype: torch.dtype = torch.float32) -> None:
        self.method, self.hardware = (
            method,
            replace(hardware, workers=1),
        )  # threaded as their authors run them
        self.tokenizer = method.bases[0].tokenizer()
        architecture = AutoModelForCausalLM if method.statistics else AutoModelForSequenceClassification
        self.networks: Any = nn.ModuleList(
            base.network(architecture, use_cache=False) for base in method.bases
        ).to(hardware.device)
        # Parameters alone, as `from_pretrained` does: rotary frequencies stay in float32.
        for parameter in self.networks.parameters():
            parameter.data = parameter.data.to(dtype)
        config = self.networks[0].config
        self.framing = (
            Framing((config.bos_token_id,), (), config.bos_token_id)
            if method.statistics
            else Framing((config.bos_token_id,), (config.eos_token_id,), config.pad_token_id)
        )

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> dict[str, Tensor]:
        windows = cut_windows(self.tokenizer, texts, self.method.window_tokens)
        read = self._mean_statistics if self.method.statistics else self._fake_log_odds
        results = list(run_batches(read, windows, self.framing, self.hardware))
        means = TextMeans(len(texts), results[0][1].shape[1], self.hardware.device)
        for batch, values in results:
            means.add(batch.windows, values)
        return self.method.scores(means.result(), means.sums[:, 0].float().cpu())

    def lower(self, texts: Sequence[str]) -> None:
        """Moves the linear layers to the hardware's precision, with a profile measured on `texts`."""
        for name, layer in list(self.networks.named_modules()):
            if isinstance(layer, NewGELUActivation):
                self.networks.set_submodule(name, nn.GELU("tanh"))  # the same function in one kernel
            if name.endswith("lm_head"):
                # Softmax ignores a shared shift, and without it GPT-2's logits are too large to round.
                layer.weight = nn.Parameter(layer.weight - layer.weight.mean(0), False)
        profile = measure_profile(self.networks, lambda: self(texts))
        lower_precision(self.networks, profile, self.hardware.precision)

    def _fake_log_odds(self, batch: Batch) -> Tensor:
        [network] = self.networks
        logits, label = network(batch.ids, batch.mask).logits.float(), network.config.label2id
        return (logits[:, label["Fake"]] - logits[:, label["Real"]])[:, None]

    def _mean_statistics(self, batch: Batch) -> Tensor:
        assert self.method.statistics
        predicted = batch.mask[:, 1:]
        # Padding is on the right, where a causal model never looks, so it needs no mask.
        hidden = [net.base_model(batch.ids).last_hidden_state[:, :-1][predicted] for net in self.networks]
        parts = []
        for *states, tokens in _pieces([*hidden, batch.ids[:, 1:][predicted]], self.hardware.product_rows):
            logits = [net.lm_head(rows).float() for net, rows in zip(self.networks, states, strict=True)]
            pieces = _pieces([*logits, tokens], self.hardware.softmax_rows)
            parts += [self.method.statistics(*piece) for piece in pieces]
        values = parts[0].new_zeros(*predicted.shape, parts[0].shape[1])
        values[predicted] = torch.cat(parts)
        return values.sum(1) / predicted.sum(1, keepdim=True)


def _pieces(tensors: Sequence[Tensor], rows: int) -> list[tuple[Tensor, ...]]:
    return list(zip(*(tensor.split(rows) for tensor in tensors), strict=True))
