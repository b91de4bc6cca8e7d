"""Perplexity under whole fine-tuned GPT-2 models, which take turns in one network."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from verifier.runtime.base_models import Pretrained
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware
from verifier.runtime.windows import Batch, Framing, Window, run_batches, tokenise, weighted_means

# A token's logits take 200 kB, so those of a whole batch are never held at once.
LOGIT_ROWS = 512


class AuthorialModels:
    """Always float32: the SVM reads small differences between nearly equal models."""

    def __init__(self, base: Pretrained, hardware: Hardware) -> None:
        self.hardware = hardware
        self.tokenizer = base.tokenizer()
        self.network = base.network(
            AutoModelForCausalLM, activation_function="gelu_pytorch_tanh", use_cache=False
        ).to(hardware.device)
        self.framing = Framing((), (), self.network.config.bos_token_id)

    @torch.no_grad()
    def perplexity_arrays(self, texts: Sequence[str], authors: Iterable[Tensors]) -> Tensor:
        """[texts, authors] in float64. Give a generator, so that one author's weights are held at a time."""
        windows = self._windows(texts)
        columns = []
        for weights in authors:
            for name, parameter in self.network.named_parameters():
                parameter.copy_(weights[name])
            del weights
            columns.append(self._perplexities(windows))
        return torch.stack(columns, dim=1)

    def _windows(self, texts: Sequence[str]) -> list[Window]:
        """Windows share a token with the next, so every token but a text's first is predicted once."""
        config = self.network.config
        size = config.max_position_embeddings
        windows = []
        for index, tokens in enumerate(tokenise(self.tokenizer, texts)):
            if len(tokens) == 1:
                tokens = np.insert(tokens, 0, config.bos_token_id)
            starts = range(0, len(tokens) - 1, size - 1)
            windows += [Window(index, start, tokens[start : start + size]) for start in starts]
        return windows

    def _perplexities(self, windows: Sequence[Window]) -> Tensor:
        read: list[Window] = []
        losses: list[Tensor] = []
        for batch, token_losses in run_batches(self._token_losses, windows, self.framing, self.hardware):
            read += batch.windows
            losses += [
                part.mean(0, keepdim=True) for part in token_losses.cpu().split(_predicted(batch.windows))
            ]
        owners = torch.tensor([window.text_index for window in read])
        return (
            weighted_means(torch.stack(losses), owners, torch.tensor(_predicted(read)))[:, 0].double().exp()
        )

    def _token_losses(self, batch: Batch) -> Tensor:
        predicted = batch.mask[:, 1:]
        hidden = self.network.base_model(batch.ids, attention_mask=batch.mask).last_hidden_state
        rows = hidden[:, :-1][predicted].split(LOGIT_ROWS)
        targets = batch.ids[:, 1:][predicted].split(LOGIT_ROWS)
        output = self.network.get_output_embeddings()
        return torch.cat(
            [
                nn.functional.cross_entropy(output(states), tokens, reduction="none")
                for states, tokens in zip(rows, targets, strict=True)
            ]
        )


def _predicted(windows: Sequence[Window]) -> list[int]:
    return [len(window.tokens) - 1 for window in windows]
