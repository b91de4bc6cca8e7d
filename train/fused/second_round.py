"""A short second round of tuning, on the openings of genres that the first round met mostly as human text.

Without it, a formulaic encyclopedia lead or abstract reads as the most human text of all, whoever wrote it.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor
from torch.nn.functional import pad

from verifier.detectors.extractor import Extractor
from verifier.progress import track
from verifier.runtime.base_models import Pretrained

from ..data.cropping import Cropping, crop_alike
from ..data.pairing import Pairing
from ..data.samples import Crop, Sample
from ..data.twins import BATCH_TEXTS, TwinWriter, one_sided_humans, twin_of
from ..logistic import logistic_weights
from ..stages import Stages
from .tuning import TunedClassifier, Tuning, TuningSettings, add_lora, tune_extractor

# For each pair of the first round: twins, the corpus's own pairs of those genres, and replayed ones.
TWINS, OPENINGS, REPLAYED = 0.052, 0.045, 0.04
MIN_TWINS = 100
OPENING = Cropping(30, 62, noisy_share=0.1, opening_share=1)
RATE_SHARE = 0.5  # of the first round's learning rate
HEAD_PAIRS = 300


def second_round(
    first: Mapping[str, Any],
    tuning: Tuning,
    writer: Pretrained,
    samples: Sequence[Sample],
    groups: Sequence[Sequence[Crop]],
    validation: Sequence[Crop],
    stages: Stages,
) -> dict[str, Any]:
    """`first` is what `tune_extractor` made of `groups`. It stands if few `samples` are one-sided."""
    rng, tokenizer = random.Random(f"{tuning.seed} second round"), tuning.extractor.base.tokenizer()
    humans = one_sided_humans(samples, round(TWINS * len(groups)), rng)
    if len(humans) < MIN_TWINS:
        return dict(first)
    domains = {human.domain for human in humans}
    pairs = list(zip(humans, _twins(humans, writer, tuning, stages), strict=True))
    alike = [sample for sample in samples if sample.domain in domains]
    if any(sample.is_machine for sample in alike):
        pairs += Pairing(alike).draw(round(OPENINGS * len(groups)), rng)
    openings = [crops for pair in pairs if (crops := crop_alike(pair, OPENING, tokenizer, rng))]
    replayed = rng.sample(groups, round(REPLAYED * len(groups)))

    rate = RATE_SHARE * tuning.settings.learning_rate
    tuning = replace(tuning, settings=replace(tuning.settings, learning_rate=rate, family_weight=0), epochs=1)
    inputs = tuning, [*openings, *replayed], validation
    stages = stages.reading(second_round, first, *inputs)
    prepare = partial(_resumed, first, [crop for crops in replayed[:HEAD_PAIRS] for crop in crops])
    second = stages.run("result", lambda: tune_extractor(*inputs, stages, prepare))
    return second | {"validation": first["validation"] + second["validation"]}


def _twins(humans: Sequence[Sample], base: Pretrained, tuning: Tuning, stages: Stages) -> list[Sample]:
    profile_text = " ".join(human.text[:200] for human in humans[:12])
    writer = cache(partial(TwinWriter, base, profile_text, tuning.hardware))
    stages = stages.reading(TwinWriter, humans, base, tuning.hardware, tuning.seed)

    def write(start: int) -> list[str]:
        return writer().write(humans[start : start + BATCH_TEXTS], tuning.seed + start)

    starts = track(range(0, len(humans), BATCH_TEXTS), "writing twins")
    texts = [text for start in starts for text in stages.run(str(start), partial(write, start))]
    return list(map(twin_of, humans, texts))


@torch.no_grad()
def _resumed(
    first: Mapping[str, Mapping[str, Tensor]],
    crops: Sequence[Crop],
    extractor: Extractor,
    texts: Sequence[str],
    families: int,
    settings: TuningSettings,
) -> TunedClassifier:
    """The first round's LoRA and φ, under a head fitted on `crops`."""
    add_lora(extractor, texts, settings)
    for name, layer in extractor.network.named_modules():
        if isinstance(layer, LoraLayer):
            layer.lora_A.get_parameter("default.weight").copy_(first["lora"][f"{name}.down"])
            layer.lora_B.get_parameter("default.weight").copy_(
                first["lora"][f"{name}.up"] / settings.lora_scale
            )
    classifier = TunedClassifier(extractor, families)
    classifier.phi.load_state_dict(first["phi"])
    places = classifier.phi.eval()(extractor.text_features([crop.text for crop in crops]))
    weights = logistic_weights(
        pad(places, (0, 1), value=1), torch.tensor([crop.is_machine for crop in crops])
    )
    classifier.head.weight[0], classifier.head.bias[0] = weights[:-1], weights[-1]
    classifier.phi.train()
    return classifier.to(extractor.hardware.device)
