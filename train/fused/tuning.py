"""Tunes an extractor with LoRA, under a classifier on φ. The kernel later starts from that φ."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import get_linear_schedule_with_warmup

from verifier.detectors.extractor import Extractor, ExtractorSettings
from verifier.detectors.fused.phi import PooledPhi
from verifier.progress import say, track
from verifier.runtime.hardware import Hardware
from verifier.runtime.precision import lower_precision
from verifier.runtime.windows import Window, stretch_edges

from ..data.samples import Crop
from ..stages import Stages
from .int8_backward import DIFFERENTIABLE_LINEARS

PROFILE_TEXTS = 48
SCALING_TEXTS = 256
STEPS_PER_CHECKPOINT = 50
VALIDATIONS = 5
# The last state is kept unless an earlier one's ROC-AUC was higher by more than chance would make it.
CLEAR_OVERFIT = 0.02


@dataclass(frozen=True)
class TuningSettings:
    frozen_layers: int = 2
    rank: int = 16
    lora_scale: float = 2.0
    learning_rate: float = 5e-4
    pairs_per_step: int = 8
    gpu_pairs_per_step: int = 32
    label_smoothing: float = 0.02
    # Naming the generator as well keeps φ from shrinking to the one direction that fits the training sources.
    family_weight: float = 0.2
    # Each stretch is classed too, which is what gives scores along a text their edges.
    stretch_weight: float = 0.5


@dataclass(frozen=True)
class Tuning:
    """All that a run of tuning reads."""

    extractor: ExtractorSettings
    settings: TuningSettings
    hardware: Hardware
    epochs: int
    seed: int


@dataclass(frozen=True)
class Example:
    crop: Crop
    window: Window
    stretch_shares: list[float]  # of each stretch's characters, how many a machine wrote


class TunedClassifier(nn.Module):
    def __init__(self, extractor: Extractor, families: int) -> None:
        super().__init__()
        self.extractor = extractor
        self.phi = PooledPhi(extractor.feature_size)
        self.head = nn.Linear(self.phi.output_size, 1 + families)
        is_gpu = extractor.hardware.device == "cuda"
        self.is_autocast = is_gpu and torch.cuda.is_bf16_supported(including_emulation=False)

    def features(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Of each example, and of each of their stretches."""
        extractor, device = self.extractor, self.extractor.hardware.device
        batch = extractor.framing.batch([example.window for example in examples], device)
        with torch.autocast(device, torch.bfloat16, enabled=self.is_autocast):
            states = [layer.float() for layer in extractor.token_states(batch)]
        return extractor.window_features(batch, states), extractor.stretch_features(batch, states)

    def forward(self, windows: Tensor, stretches: Tensor) -> tuple[Tensor, Tensor]:
        """[examples, 1 + families]: the log-odds of machine, then each family's logit; and each stretch's."""
        logits = self.head(self.phi(torch.cat([windows, stretches])))
        return logits[: len(windows)], logits[len(windows) :, 0]

    def penalty(self, examples: Sequence[Example], windows: Tensor) -> Tensor | float:
        """Added to the loss. A classifier that starts from nothing has nothing to keep."""
        return 0.0


# From the untouched extractor, texts to measure it on, and the number of families.
Prepare = Callable[[Extractor, Sequence[str], int, TuningSettings], TunedClassifier]


def tune_extractor(
    tuning: Tuning,
    groups: Sequence[Sequence[Crop]],
    validation: Sequence[Crop],
    stages: Stages,
    prepare: Prepare | None = None,
) -> dict[str, Any]:
    """The weights of `lora` and `phi`, and the `validation`'s ROC-AUCs. A group's crops share a step."""
    settings, seed = tuning.settings, tuning.seed
    torch.manual_seed(seed)
    extractor = Extractor(tuning.extractor, tuning.hardware)
    families = sorted({crop.family for crops in groups for crop in crops})
    batches = _batches(extractor, groups, tuning)
    held_out = sorted(_examples(extractor, validation), key=lambda example: len(example.window.tokens))
    mixed = [crop.text for crops in random.Random(seed).sample(groups, len(groups)) for crop in crops]
    classifier = (prepare or _prepare)(extractor, mixed, len(families), settings)

    trained = {name: weight for name, weight in classifier.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), lr=settings.learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))
    done, validated = 0, []
    if checkpoint := stages.load("checkpoint"):
        classifier.load_state_dict(checkpoint["weights"], strict=False)
        optimiser.load_state_dict(checkpoint["optimiser"])
        schedule.load_state_dict(checkpoint["schedule"])
        done, validated = checkpoint["done"], checkpoint["validated"]

    validated_steps = {-(-len(batches) * number // VALIDATIONS) for number in range(1, VALIDATIONS + 1)}
    for step in track(range(done + 1, len(batches) + 1), "tuning the extractor"):
        torch.manual_seed(seed + step)  # so that dropout after a resume is what it would have been
        optimiser.zero_grad()
        _loss(classifier, batches[step - 1], families, settings).backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        schedule.step()
        if step in validated_steps:
            validated.append(_validate(classifier, held_out))
            stages.save(f"state-{len(validated)}", _weights(classifier, settings))
            say(f"Step {step:,} of {len(batches):,}: ROC-AUC {validated[-1]:.3f} on held-back texts.")
        if step % STEPS_PER_CHECKPOINT == 0:
            state = {"optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}
            stages.save("checkpoint", {"weights": trained, "done": step, "validated": validated, **state})
    overfitted = max(validated) - validated[-1] > CLEAR_OVERFIT
    kept = validated.index(max(validated)) + 1 if overfitted else len(validated)
    return {**stages.load(f"state-{kept}"), "validation": validated}


def _loss(
    classifier: TunedClassifier,
    examples: Sequence[Example],
    families: Sequence[str],
    settings: TuningSettings,
) -> Tensor:
    windows, stretches = classifier.features(examples)
    logits, stretch_logits = classifier(windows, stretches)

    def mean_error(log_odds: Tensor, shares: Sequence[float]) -> Tensor:
        targets = log_odds.new_tensor(shares)
        return binary_cross_entropy_with_logits(log_odds, targets.lerp(1 - targets, settings.label_smoothing))

    shares = [share for example in examples for share in example.stretch_shares]
    loss = settings.stretch_weight * mean_error(stretch_logits, shares)
    if rows := [row for row, example in enumerate(examples) if not example.crop.is_mixed]:
        crops = [examples[row].crop for row in rows]
        family = torch.tensor([families.index(crop.family) for crop in crops], device=logits.device)
        loss = loss + mean_error(logits[rows, 0], [float(crop.is_machine) for crop in crops])
        loss = loss + settings.family_weight * cross_entropy(logits[rows, 1:], family)
    return loss + classifier.penalty(examples, windows)


@torch.no_grad()
def _validate(classifier: TunedClassifier, examples: Sequence[Example]) -> float:
    classifier.phi.eval()
    size = classifier.extractor.hardware.batch_tokens // classifier.extractor.settings.window_tokens
    features = (classifier.features(examples[at : at + size]) for at in range(0, len(examples), size))
    scores = [classifier(*its)[0][:, 0] for its in features]
    classifier.phi.train()
    return float(roc_auc_score([example.crop.is_machine for example in examples], torch.cat(scores).tolist()))


def _prepare(
    extractor: Extractor, texts: Sequence[str], families: int, settings: TuningSettings
) -> TunedClassifier:
    add_lora(extractor, texts, settings)
    classifier = TunedClassifier(extractor, families)
    with torch.no_grad():
        features = extractor.text_features(texts[:SCALING_TEXTS])
    classifier.phi.standardise_on(features)
    return classifier.to(extractor.hardware.device)


def add_lora(extractor: Extractor, texts: Sequence[str], settings: TuningSettings) -> None:
    profile = extractor.measure_profile(texts[:PROFILE_TEXTS])
    # A layer's number is the first in its name, as in encoder.layer.3.output.dense or layers.3.mlp.Wi.
    tuned = [
        name for name in profile if int(next(filter(str.isdigit, name.split(".")))) >= settings.frozen_layers
    ]
    config = LoraConfig(
        r=settings.rank, lora_alpha=int(settings.rank * settings.lora_scale), target_modules=tuned
    )
    inject_adapter_in_model(config, extractor.network)
    if extractor.hardware.device == "cpu":  # on a GPU, autocast does it
        frozen = {f"{name}.base_layer" if name in tuned else name: value for name, value in profile.items()}
        lower_precision(extractor.network, frozen, extractor.hardware.precision, DIFFERENTIABLE_LINEARS)


def _examples(extractor: Extractor, crops: Sequence[Crop]) -> list[Example]:
    examples = []
    for crop in crops:
        encoding = extractor.tokenizer.encode(crop.text, add_special_tokens=False)
        window = Window(0, 0, np.array(encoding.ids[: extractor.settings.window_tokens]))
        ends = [0, *(end for _, end in encoding.offsets)]
        shares = [
            crop.machine_share(ends[first], ends[last]) for first, last in pairwise(stretch_edges(window))
        ]
        examples.append(Example(crop, window, shares))
    return examples


def _batches(extractor: Extractor, groups: Sequence[Sequence[Crop]], tuning: Tuning) -> list[list[Example]]:
    """Whole groups of like length, in random order."""
    rng, settings = random.Random(tuning.seed), tuning.settings
    size = settings.gpu_pairs_per_step if tuning.hardware.device == "cuda" else settings.pairs_per_step
    examples = [_examples(extractor, crops) for crops in groups]
    batches = []
    for _ in range(tuning.epochs):
        rng.shuffle(examples)
        examples.sort(key=lambda group: max(len(example.window.tokens) for example in group))
        epoch = [
            [e for group in examples[at : at + size] for e in group] for at in range(0, len(examples), size)
        ]
        batches += rng.sample(epoch, len(epoch))
    return batches


def _weights(classifier: TunedClassifier, settings: TuningSettings) -> dict[str, Mapping[str, Tensor]]:
    lora: dict[str, Tensor] = {}
    for name, layer in classifier.extractor.network.named_modules():
        if isinstance(layer, LoraLayer):
            lora[f"{name}.down"] = layer.lora_A.get_parameter("default.weight")
            lora[f"{name}.up"] = layer.lora_B.get_parameter("default.weight") * settings.lora_scale
    return {
        "lora": {name: weight.detach().half().cpu() for name, weight in lora.items()},
        "phi": {name: weight.cpu() for name, weight in classifier.phi.state_dict().items()},
    }
