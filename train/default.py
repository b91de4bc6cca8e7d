"""Fits the default recipe, stage by stage, with the code that scoring uses."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import torch
from torch import Tensor

from verifier.authorial import AuthorialReader
from verifier.detector import DetectorSettings, load_kernel, svm_features
from verifier.extractor import Extractor
from verifier.folder import Manifest, Tensors
from verifier.fusion import Context
from verifier.hardware import Hardware
from verifier.language_model import LanguageModel
from verifier.reference import References
from verifier.windows import weighted_means

from .adapters import fit_adapters, predict_tokens
from .corpus import HUMAN, Sample
from .fusion import fit_fusion
from .kernel import draw_references, fit_kernel
from .recipe import DefaultRecipe, StageTexts, draw_stage_texts
from .stages import Stages
from .survey import modelled_generators
from .svm import fit_svm
from .tuning import PROFILE_TEXTS, tune_extractor
from .vocabulary import order_vocabulary

SVM_PENALTY = 1.0
SVM_WIDTH = 1.0


def fit_default(
    samples: Sequence[Sample], recipe: DefaultRecipe, hardware: Hardware, stages: Stages
) -> tuple[Manifest, list[tuple[str, Tensors]]]:
    authors = (HUMAN, *modelled_generators(samples))
    settings = DetectorSettings(recipe.language_model, recipe.extractor, authors, recipe.adapter_rank)
    fit = DefaultFit(draw_stage_texts(samples, recipe), recipe, settings, hardware, stages)
    margin, distances = fit.perplexity_signal(), fit.kernel_signal()
    fit.files["fusion"] = vars(fit_fusion(margin, distances, Context.of(_texts(fit.crops.fusion))))
    manifest = Manifest(
        recipe="default",
        seed=recipe.seed,
        base_models=[recipe.language_model.base, recipe.extractor.base],
        settings=asdict(settings),
        training={"recipe": asdict(recipe), "precision": hardware.precision},
    )
    return manifest, list(fit.files.items())


class DefaultFit:
    """Each signal's method adds its weights to `files`, and returns its values on the fusion's texts."""

    def __init__(
        self,
        crops: StageTexts,
        recipe: DefaultRecipe,
        settings: DetectorSettings,
        hardware: Hardware,
        stages: Stages,
    ) -> None:
        self.crops, self.recipe, self.settings = crops, recipe, settings
        self.hardware, self.stages = hardware, stages
        self.profile_texts = _texts(crops.tuning[:PROFILE_TEXTS])
        self.files: dict[str, Tensors] = {}

    def perplexity_signal(self) -> Tensor:
        readings = partial(self.stages.map, compute=partial(_readings, self._authorial_reader()))
        signals, fusion = _texts(self.crops.signals), _texts(self.crops.fusion)
        features = svm_features(
            readings("reading perplexities for the SVM", items=signals)["means"], Context.of(signals)
        )
        svm = fit_svm(features, _labels(self.crops.signals), SVM_PENALTY, SVM_WIDTH)
        self.files["svm"] = vars(svm)
        held_out = readings("reading perplexities for the fusion", items=fusion)["means"]
        return svm.margin(svm_features(held_out, Context.of(fusion)))

    def _authorial_reader(self) -> AuthorialReader:
        recipe, stages = self.recipe, self.stages
        order = stages.run(
            "vocabulary", lambda: order_vocabulary(recipe.language_model, _texts(self.crops.authors))
        )
        model = LanguageModel(recipe.language_model, order, self.hardware)
        profile = stages.run("language-model-profile", lambda: model.measure_profile(self.profile_texts))
        model.lower_precision(profile)
        torch.manual_seed(recipe.seed)
        adapters = self.settings.new_adapters(model.width)

        def fit() -> Tensors:
            predict = partial(predict_tokens, model, self.settings.authors)
            tokens = stages.map("reading the authors", predict, self.crops.authors)
            return fit_adapters(tokens, adapters.to(self.hardware.device), recipe.seed)

        weights = stages.run("adapters", fit)
        adapters.load_state_dict(weights)
        self.files |= {"vocabulary": {"order": order}, "language-model-profile": profile, "adapters": weights}
        return AuthorialReader(model, adapters)

    def kernel_signal(self) -> Tensor:
        recipe, stages = self.recipe, self.stages
        extractor, phi = self._tuned_extractor()
        read = partial(_window_features, extractor)
        windows = stages.map(
            "reading features for the kernel", read, list(enumerate(_texts(self.crops.signals)))
        )
        is_machine = _labels(self.crops.signals)[windows["text"]]
        human, machine = windows["features"][~is_machine], windows["features"][is_machine]
        self.files["kernel"] = stages.run(
            "kernel", lambda: fit_kernel(human, machine, phi, recipe.seed, self.hardware.device)
        )
        self.files["references"] = draw_references(human, machine, recipe.reference_size, recipe.seed)

        references = References(
            load_kernel(self.files["kernel"], extractor.feature_size), self.files["references"]
        )
        windows = stages.map(
            "reading features for the fusion", read, list(enumerate(_texts(self.crops.fusion)))
        )
        with torch.no_grad():
            return weighted_means(
                references.distances(windows["features"]), windows["text"], windows["tokens"]
            )

    def _tuned_extractor(self) -> tuple[Extractor, Tensors]:
        recipe, stages = self.recipe, self.stages
        new_extractor = partial(Extractor, recipe.extractor, self.hardware)
        tuned = stages.run(
            "extractor",
            lambda: tune_extractor(
                new_extractor(), self.crops.tuning, recipe.tuning, recipe.epochs, recipe.seed, stages
            ),
        )
        extractor = new_extractor()
        extractor.merge_lora(tuned["lora"])
        profile = stages.run("extractor-profile", lambda: extractor.measure_profile(self.profile_texts))
        extractor.lower_precision(profile)
        self.files |= {"lora": tuned["lora"], "extractor-profile": profile}
        return extractor, tuned["phi"]


@torch.no_grad()
def _readings(reader: AuthorialReader, texts: Sequence[str]) -> dict[str, Tensor]:
    return {"means": reader.read_texts(texts)}


def _window_features(extractor: Extractor, numbered: Sequence[tuple[int, str]]) -> dict[str, Tensor]:
    """For each window: its features, the number of its text, and its length."""
    batches = list(extractor.read([text for _, text in numbered]))
    windows = [window for batch, _ in batches for window in batch]
    return {
        "features": torch.cat([features for _, features in batches]).cpu(),
        "text": torch.tensor([numbered[window.text_index][0] for window in windows]),
        "tokens": torch.tensor([len(window.tokens) for window in windows]),
    }


def _texts(crops: Sequence[Sample]) -> list[str]:
    return [crop.text for crop in crops]


def _labels(crops: Sequence[Sample]) -> Tensor:
    return torch.tensor([crop.is_machine for crop in crops])
