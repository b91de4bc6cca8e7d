"""Fits the default recipe, stage by stage, with the code that scoring uses."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import torch
from torch import Tensor

from verifier import kernel_signal
from verifier.authorial import AuthorialReader
from verifier.detector import MULTILINGUAL, Analysis, Detector, DetectorSettings, MultilingualSettings
from verifier.extractor import Extractor
from verifier.folder import Manifest, Tensors
from verifier.fusion import Fusion, relative_lengths
from verifier.hardware import Hardware
from verifier.language_model import LanguageModel
from verifier.verdicts.evidence import CALIBRATION_FILE, stored_calibration
from verifier.windows import weighted_means

from .ablation import fit_ablation
from .adapters import fit_adapters, predict_tokens
from .calibration import fit_calibration
from .corpus import HUMAN, Sample
from .fusion import fit_fusion
from .kernel import draw_references, fit_kernel, fit_phi
from .recipe import DefaultRecipe, draw_stage_texts
from .stages import Stages
from .survey import modelled_generators
from .svm import fit_text_svm
from .tuning import PROFILE_TEXTS, tune_extractor
from .vocabulary import order_vocabulary


def fit_default(
    samples: Sequence[Sample], recipe: DefaultRecipe, hardware: Hardware, stages: Stages
) -> tuple[Manifest, list[tuple[str, Tensors]]]:
    fit = DefaultFit(samples, recipe, hardware, stages)
    readings = fit.perplexity_signal()
    features = [fit.tuned_kernel_signal()]
    if fit.settings.multilingual:
        features.append(fit.multilingual_kernel_signal())
    detector, held_out = fit.fuse()
    fit.files["ablation"] = fit_ablation(readings, features, held_out)
    fit.calibrate(detector, held_out)
    manifest = Manifest(
        recipe="default",
        seed=recipe.seed,
        base_models=[recipe.language_model.base, *(each.base for each in fit.settings.extractors.values())],
        settings=asdict(fit.settings),
        training={"recipe": asdict(recipe), "precision": hardware.precision},
    )
    return manifest, list(fit.files.items())


class DefaultFit:
    """Each step adds its weights to `files`. Crops, and so rows, alternate a human and a machine text."""

    def __init__(
        self, samples: Sequence[Sample], recipe: DefaultRecipe, hardware: Hardware, stages: Stages
    ) -> None:
        self.recipe, self.hardware, self.stages = recipe, hardware, stages
        self.crops = crops = draw_stage_texts(samples, recipe)
        self.settings = DetectorSettings(
            recipe.language_model,
            recipe.extractor,
            (HUMAN, *modelled_generators(samples)),
            recipe.adapter_rank,
            MultilingualSettings(crops.language, recipe.multilingual_extractor) if crops.foreign else None,
        )
        self.profile_texts = _texts(crops.tuning[:PROFILE_TEXTS])
        self.files: dict[str, Tensors] = {}

    def perplexity_signal(self) -> Tensor:
        """Fits the adapters and the SVM, and returns the readings of the SVM's crops."""
        recipe, stages, crops = self.recipe, self.stages, self.crops
        order = stages.run(
            "vocabulary",
            lambda: order_vocabulary(recipe.language_model, _texts(crops.tuning), recipe.listed_tokens),
        )
        model = LanguageModel(recipe.language_model, order, self.hardware)
        profile = stages.run("language-model-profile", lambda: model.measure_profile(self.profile_texts))
        model.lower_precision(profile)
        torch.manual_seed(recipe.seed)
        adapters = self.settings.new_adapters(model.width)

        def fit() -> Tensors:
            predict = partial(predict_tokens, model, self.settings.authors)
            tokens = stages.map("reading the authors", predict, crops.authors)
            return fit_adapters(tokens, adapters.to(self.hardware.device), recipe.seed)

        weights = stages.run("adapters", fit)
        adapters.load_state_dict(weights)
        read = partial(_readings, AuthorialReader(model, adapters))
        readings = stages.map("reading perplexities for the SVM", read, _texts(crops.signals))["means"]
        self.files |= {"vocabulary": {"order": order}, "language-model-profile": profile, "adapters": weights}
        self.files["svm"] = vars(fit_text_svm(readings, crops.signals))
        return readings

    def tuned_kernel_signal(self) -> Tensor:
        recipe, stages = self.recipe, self.stages
        new_extractor = partial(Extractor, recipe.extractor, self.hardware)
        tuned = stages.run(
            "extractor",
            lambda: tune_extractor(
                new_extractor(), self.crops.tuning, recipe.tuning, recipe.epochs, recipe.seed, stages
            ),
        )
        return self._kernel_signal("", self.crops.signals, self.profile_texts, tuned["lora"], tuned["phi"])

    def multilingual_kernel_signal(self) -> Tensor:
        profile_texts = self.profile_texts + _texts(self.crops.foreign[:PROFILE_TEXTS])
        return self._kernel_signal(MULTILINGUAL, self.crops.multilingual, profile_texts, lora={}, phi=None)

    def _kernel_signal(
        self,
        branch: str,
        crops: Sequence[Sample],
        profile_texts: list[str],
        lora: Tensors,
        phi: Tensors | None,
    ) -> Tensor:
        """Fits the kernel, from `phi` if tuning left one, and returns the crops' features."""
        stages, seed, device = self.stages, self.recipe.seed, self.hardware.device
        extractor = Extractor(self.settings.extractors[branch], self.hardware)
        extractor.merge_lora(lora)
        profile = stages.run(f"{branch}extractor-profile", lambda: extractor.measure_profile(profile_texts))
        extractor.lower_precision(profile)
        read, numbered = partial(_window_features, extractor), list(enumerate(_texts(crops)))
        windows = stages.map(f"reading features for the {branch}kernel", read, numbered)
        human, machine = (windows["features"][windows["text"] % 2 == label] for label in (0, 1))
        kernel = stages.run(
            f"{branch}kernel",
            lambda: fit_kernel(human, machine, phi or fit_phi(human, machine, seed), seed, device),
        )
        references = draw_references(human, machine, self.recipe.reference_size, seed)
        names = (branch + name for name in kernel_signal.FILES)
        self.files.update(zip(names, (lora, profile, kernel, references), strict=True))
        return weighted_means(windows["features"], windows["text"], windows["tokens"])

    def fuse(self) -> tuple[Detector, Analysis]:
        """The finished detector, and its analysis of the main fusion's crops."""
        blank = vars(Fusion(torch.zeros(3, 2), torch.zeros(())))
        self.files |= {f"{branch}fusion": blank for branch in self.settings.extractors}
        detector = Detector(self.settings, self.files.__getitem__, self.hardware)
        held_out = {}
        for branch in self.settings.extractors:
            crops = self.crops.foreign if branch else self.crops.fusion
            analysis = self._analyse(f"the {branch}fusion", detector, crops)
            signals = analysis.margin, analysis.distances, relative_lengths(_texts(crops))
            detector.fusions[branch] = fusion = fit_fusion(*signals)
            self.files[f"{branch}fusion"] = vars(fusion)
            held_out[branch] = replace(analysis, parts=fusion.parts(*signals))
        return detector, held_out[""]

    def calibrate(self, detector: Detector, held_out: Analysis) -> None:
        def log_odds(crops: Sequence[Sample]) -> Tensor:
            return self._analyse("the calibration", detector, crops).log_odds

        calibration = fit_calibration(self.crops, self.recipe, self.settings.authors, held_out, log_odds)
        self.files[CALIBRATION_FILE] = stored_calibration(calibration)

    def _analyse(self, purpose: str, detector: Detector, crops: Sequence[Sample]) -> Analysis:
        def analyse(texts: Sequence[str]) -> dict[str, Tensor]:
            return vars(detector.analyse(texts))

        return Analysis(**self.stages.map(f"reading for {purpose}", analyse, _texts(crops)))


@torch.no_grad()
def _readings(reader: AuthorialReader, texts: Sequence[str]) -> dict[str, Tensor]:
    return {"means": reader.read_texts(texts)}


def _window_features(extractor: Extractor, numbered: Sequence[tuple[int, str]]) -> dict[str, Tensor]:
    """Each window's `features`, the number of its `text`, and its count of `tokens`."""
    batches = list(extractor.read([text for _, text in numbered]))
    windows = [window for batch, _ in batches for window in batch]
    return {
        "features": torch.cat([features for _, features in batches]).cpu(),
        "text": torch.tensor([numbered[window.text_index][0] for window in windows]),
        "tokens": torch.tensor([len(window.tokens) for window in windows]),
    }


def _texts(crops: Sequence[Sample]) -> list[str]:
    return [crop.text for crop in crops]
