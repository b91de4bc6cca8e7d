"""Fits the authorial adapters by maximum likelihood, on GPT-2's cached predictions."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from verifier.detectors.fused.authorial import AuthorialAdapters
from verifier.detectors.fused.language_model import LanguageModel, Predictions
from verifier.progress import progress, track
from verifier.runtime.windows import Batch

from ..data.samples import Sample

TOKENS_PER_STEP = 128  # of each author
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1


def predict_tokens(
    language_model: LanguageModel, authors: Sequence[str], crops: Sequence[Sample]
) -> dict[str, Tensor]:
    """For each listed token: the adapters' three inputs, and its author's place in `authors`."""

    def keep(batch: Batch, seen: Predictions) -> dict[str, Tensor]:
        author = torch.tensor([authors.index(crops[window.text_index].family) for window in batch.windows])
        tokens = {
            "hidden": seen.hidden.half(),
            "class_mass": seen.class_mass.half(),
            "token_class": seen.token_class,
            "author": author.repeat_interleave(batch.mask[:, 1:].sum(1).cpu()),
        }
        is_listed = seen.token_class.cpu() < language_model.settings.classes
        return {key: values.cpu()[is_listed] for key, values in tokens.items()}

    parts = []
    with progress("reading the authors", len(crops)) as advance:
        for batch, kept in language_model.read([crop.text for crop in crops], keep):
            parts.append(kept)
            advance(len(batch.windows))
    return {key: torch.cat([part[key] for part in parts]) for key in parts[0]}


def fit_adapters(tokens: dict[str, Tensor], adapters: AuthorialAdapters, seed: int) -> dict[str, Tensor]:
    """Trains `adapters` where they lie, and returns their weights."""
    generator = torch.Generator().manual_seed(seed)
    device = adapters.bias.device
    sample = tokens["hidden"][:: 1 + len(tokens["hidden"]) // 20_000].float()
    adapters.centre.copy_(sample.mean(0))
    adapters.spread.copy_(sample.std(0).clamp_min(1e-3))

    rows_of = [(tokens["author"] == author).nonzero()[:, 0] for author in range(len(adapters.bias))]
    steps = max(1, len(tokens["author"]) // (TOKENS_PER_STEP * len(rows_of)))
    # One pass, since a second lowers the likelihood of held-out text. Each author is spread over all steps.
    batches = [rows[torch.randperm(len(rows), generator=generator)].tensor_split(steps) for rows in rows_of]
    optimiser = torch.optim.AdamW(adapters.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for step in track(range(steps), "fitting the authorial adapters"):
        gains = []
        for author, author_batches in enumerate(batches):
            rows = author_batches[step]
            hidden, class_mass = (tokens[key][rows].to(device).float() for key in ("hidden", "class_mass"))
            token_class = tokens["token_class"][rows].to(device)
            gains.append(adapters(hidden, class_mass, token_class, slice(author, author + 1)))
        optimiser.zero_grad()
        (-torch.cat(gains).mean()).backward()
        optimiser.step()
        schedule.step()
    return adapters.cpu().state_dict()
