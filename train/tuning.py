"""Tunes the extractor with LoRA, under a classifier on φ. The kernel later starts from that φ."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import get_linear_schedule_with_warmup

from verifier.extractor import Extractor
from verifier.phi import PooledPhi
from verifier.precision import lower_precision
from verifier.progress import track
from verifier.windows import Window, tokenise

from .corpus import Sample
from .int8_backward import DIFFERENTIABLE_LINEARS
from .stages import Stages

PROFILE_TEXTS = 48
SCALING_TEXTS = 256
STEPS_PER_CHECKPOINT = 50


@dataclass(frozen=True)
class TuningSettings:
    frozen_layers: int = 2
    rank: int = 16
    lora_scale: float = 2.0
    learning_rate: float = 5e-4
    pairs_per_step: int = 8
    label_smoothing: float = 0.02
    # Naming the generator as well keeps φ from shrinking to the one direction that fits the training sources.
    family_weight: float = 0.2


class Classifier(nn.Module):
    def __init__(self, extractor: Extractor, families: int) -> None:
        super().__init__()
        self.extractor = extractor
        self.phi = PooledPhi(extractor.feature_size)
        self.head = nn.Linear(self.phi.output_size, 1 + families)

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """[windows, 1 + families]: the log-odds of machine, then a logit for each family."""
        batch = self.extractor.framing.batch(windows, self.extractor.hardware.device)
        logits: Tensor = self.head(self.phi(self.extractor(batch)))
        return logits


def tune_extractor(
    extractor: Extractor,
    crops: Sequence[Sample],
    settings: TuningSettings,
    epochs: int,
    seed: int,
    stages: Stages,
) -> dict[str, dict[str, Tensor]]:
    """The weights of `lora` and `phi`. `crops` alternate human and machine. Uses up `extractor`."""
    torch.manual_seed(seed)
    texts = [crop.text for crop in crops]
    families = sorted({crop.family for crop in crops})
    device = extractor.hardware.device
    is_machine = torch.tensor([float(crop.is_machine) for crop in crops], device=device)
    targets = is_machine.lerp(1 - is_machine, settings.label_smoothing)
    family = torch.tensor([families.index(crop.family) for crop in crops], device=device)
    classifier = _prepare(extractor, texts, len(families), settings)
    batches = _batches(extractor, texts, settings.pairs_per_step, epochs, random.Random(seed))

    trained = {name: weight for name, weight in classifier.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), lr=settings.learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))
    losses: list[float] = []
    if checkpoint := stages.load("tuning-checkpoint"):
        classifier.load_state_dict(checkpoint["weights"], strict=False)
        optimiser.load_state_dict(checkpoint["optimiser"])
        schedule.load_state_dict(checkpoint["schedule"])
        losses = checkpoint["losses"]

    for step in track(range(len(losses), len(batches)), "tuning the extractor"):
        torch.manual_seed(seed + step)  # so that dropout after a resume is what it would have been
        rows = [window.text_index for window in batches[step]]
        logits = classifier(batches[step])
        loss = binary_cross_entropy_with_logits(logits[:, 0], targets[rows])
        optimiser.zero_grad()
        (loss + settings.family_weight * cross_entropy(logits[:, 1:], family[rows])).backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if len(losses) % STEPS_PER_CHECKPOINT == 0:
            state = {"optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}
            stages.save("tuning-checkpoint", {"weights": trained, "losses": losses, **state})
    return {"lora": _lora_weights(extractor, settings), "phi": classifier.phi.cpu().state_dict()}


def _prepare(
    extractor: Extractor, texts: Sequence[str], families: int, settings: TuningSettings
) -> Classifier:
    profile = extractor.measure_profile(texts[:PROFILE_TEXTS])
    layers = range(settings.frozen_layers, max(extractor.settings.layers))
    tuned = [name for name in profile if any(f"layer.{layer}." in name for layer in layers)]
    config = LoraConfig(
        r=settings.rank, lora_alpha=int(settings.rank * settings.lora_scale), target_modules=tuned
    )
    inject_adapter_in_model(config, extractor.network)
    frozen = {f"{name}.base_layer" if name in tuned else name: value for name, value in profile.items()}
    lower_precision(extractor.network, frozen, extractor.hardware.precision, DIFFERENTIABLE_LINEARS)

    classifier = Classifier(extractor, families)
    with torch.no_grad():
        features = extractor.text_features(texts[:SCALING_TEXTS])
    classifier.phi.standardise_on(features)
    return classifier.to(extractor.hardware.device)


def _batches(
    extractor: Extractor, texts: Sequence[str], size: int, epochs: int, rng: random.Random
) -> list[list[Window]]:
    """Whole pairs of like length, in random order."""
    limit = extractor.settings.window_tokens
    windows = [
        Window(row, 0, tokens[:limit]) for row, tokens in enumerate(tokenise(extractor.tokenizer, texts))
    ]
    pairs = list(zip(windows[::2], windows[1::2], strict=True))
    batches = []
    for _ in range(epochs):
        rng.shuffle(pairs)
        pairs.sort(key=lambda pair: len(pair[0].tokens))
        epoch = [
            [w for pair in pairs[start : start + size] for w in pair] for start in range(0, len(pairs), size)
        ]
        batches += rng.sample(epoch, len(epoch))
    return batches


def _lora_weights(extractor: Extractor, settings: TuningSettings) -> dict[str, Tensor]:
    weights: dict[str, Tensor] = {}
    for name, layer in extractor.network.named_modules():
        if isinstance(layer, LoraLayer):
            weights[f"{name}.down"] = layer.lora_A.get_parameter("default.weight")
            weights[f"{name}.up"] = layer.lora_B.get_parameter("default.weight") * settings.lora_scale
    return {name: weight.detach().half().cpu() for name, weight in weights.items()}
