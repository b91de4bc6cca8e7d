"""Adapts a kernel signal, and keeps it near enough to the old one that the stored references stay valid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.functional import pad

from verifier.detectors.extractor import Extractor
from verifier.detectors.fused.kernel_signal import FILES, KernelSignal
from verifier.detectors.fused.reference import SETS
from verifier.mmd.objectives import MMD_MP
from verifier.mmd.training import TrainingSettings, train_kernel
from verifier.runtime.folder import Tensors

from ..data.samples import Crop
from ..fused.kernel import LEARNING_RATE, draw_references, window_features
from ..fused.tuning import Example, TunedClassifier, Tuning, TuningSettings, add_lora, tune_extractor
from ..logistic import logistic_weights
from ..stages import Stages
from .recipe import Anchors

REPLAYED_REFERENCES = 256  # a step
KERNEL_STEPS = 10
# Of the stored ones, at most. The kernel is narrow, so a few new ones already claim their neighbourhood.
NEW_REFERENCES_SHARE = 0.1
_PHI = "phi."


class AnchoredClassifier(TunedClassifier):
    """Starts as the stored extractor and φ, under a fixed head that tells the stored references apart."""

    def __init__(
        self,
        stored: Mapping[str, Tensors],
        anchors: Anchors,
        extractor: Extractor,
        texts: Sequence[str],
        families: int,
        settings: TuningSettings,
    ) -> None:
        extractor.merge_lora(stored["lora"])
        add_lora(extractor, texts, settings)
        super().__init__(extractor, families)
        self.anchors = anchors
        kernel = stored["kernel"]
        self.phi.load_state_dict({k.removeprefix(_PHI): v for k, v in kernel.items() if k.startswith(_PHI)})
        human, machine = (stored["references"][name].float() for name in SETS)
        self.references = nn.Buffer(torch.cat([human, machine]))
        with torch.no_grad():
            self.places = nn.Buffer(self._without_dropout(self.references))
        is_machine = torch.arange(len(self.places)) >= len(human)
        weights = logistic_weights(pad(self.places, (0, 1), value=1), is_machine)
        self.head.requires_grad_(False)
        self.head.weight[0], self.head.bias[0] = weights[:-1], weights[-1]
        self.to(extractor.hardware.device)

    def penalty(self, examples: Sequence[Example], windows: Tensor) -> Tensor:
        drift = ((windows - self._starting_features(examples)) / self.phi.spread).square().mean()
        rows = torch.randperm(len(self.references))[:REPLAYED_REFERENCES]
        moved = (self._without_dropout(self.references[rows]) - self.places[rows]).square().mean()
        return self.anchors.features * drift + self.anchors.references * moved / self.places.var(0).mean()

    @torch.no_grad()
    def _starting_features(self, examples: Sequence[Example]) -> Tensor:
        layers = [layer for layer in self.extractor.modules() if isinstance(layer, LoraLayer)]
        for layer in layers:
            layer.set_scale("default", 0)
        windows, _ = self.features(examples)
        for layer in layers:
            layer.set_scale("default", 1)
        return windows

    def _without_dropout(self, features: Tensor) -> Tensor:
        places: Tensor = self.phi.eval()(features)
        self.phi.train()
        return places


def adapt_kernel_signal(
    stored: Mapping[str, Tensors],
    tuning: Tuning,
    anchors: Anchors,
    groups: Sequence[Sequence[Crop]],
    validation: Sequence[Crop],
    references: Sequence[Crop],
    stages: Stages,
) -> dict[str, Tensors]:
    """`stored` and the result are the `FILES` of a `KernelSignal`."""
    frozen = min(tuning.settings.frozen_layers, max(tuning.extractor.layers) - 1)
    tuning = replace(tuning, settings=replace(tuning.settings, frozen_layers=frozen))
    prepare = partial(AnchoredClassifier, stored, anchors)
    tuned = stages.run("tuned", lambda: tune_extractor(tuning, groups, validation, stages, prepare))
    files = {
        **stored,
        "lora": add_loras(stored["lora"], tuned["lora"]),
        "kernel": {**stored["kernel"], **{_PHI + name: weight for name, weight in tuned["phi"].items()}},
    }

    signal = KernelSignal(tuning.extractor, tuning.hardware, *(files[name] for name in FILES))
    human, machine = (
        window_features(signal.extractor, [crop.text for crop in references if crop.is_machine == label])
        for label in (False, True)
    )
    size = ceil(NEW_REFERENCES_SHARE * len(stored["references"][SETS[0]]))
    added = draw_references(human, machine, size, tuning.seed)
    sets = {name: torch.cat([stored["references"][name], added[name]]) for name in SETS}
    kernel = signal.references.kernel
    kernel.epsilon_root.requires_grad_(False)  # one step would be many times its size
    settings = TrainingSettings(KERNEL_STEPS, learning_rate=LEARNING_RATE, seed=tuning.seed)
    train_kernel(kernel, MMD_MP, sets["human"], sets["machine"], settings)
    return files | {"kernel": kernel.cpu().state_dict(), "references": sets}


def add_loras(first: Tensors, second: Tensors) -> dict[str, Tensor]:
    """One LoRA of both ranks, whose change to each layer is the sum of theirs."""
    return {
        name: torch.cat([lora[name] for lora in (first, second) if name in lora], int(name.endswith(".up")))
        for name in {**first, **second}
    }
