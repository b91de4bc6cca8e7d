"""Fits the default recipe, stage by stage, with the code that scoring uses."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import torch
from torch import Tensor

from verifier.authorial import AuthorialReader
from verifier.detector import Analysis, DetectorSettings, load_kernel, svm_features
from verifier.extractor import Extractor
from verifier.folder import Manifest, Tensors
from verifier.fusion import Fusion, relative_lengths
from verifier.hardware import Hardware
from verifier.language_model import LanguageModel
from verifier.reference import References
from verifier.svm import RbfSvm
from verifier.verdicts.evidence import CALIBRATION_FILE, stored_calibration
from verifier.windows import weighted_means

from .ablation import fit_ablation
from .adapters import fit_adapters, predict_tokens
from .calibration import fit_calibration
from .corpus import HUMAN, Sample
from .fusion import fit_fusion
from .kernel import draw_references, fit_kernel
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
    reader = fit.authorial_reader()
    extractor, phi = fit.tuned_extractor()
    held_out = fit.read_and_fuse(reader, extractor, phi)
    fit.calibrate(reader, extractor, held_out)
    manifest = Manifest(
        recipe="default",
        seed=recipe.seed,
        base_models=[recipe.language_model.base, recipe.extractor.base],
        settings=asdict(fit.settings),
        training={"recipe": asdict(recipe), "precision": hardware.precision},
    )
    return manifest, list(fit.files.items())


class DefaultFit:
    """Each step adds its weights to `files`."""

    def __init__(
        self, samples: Sequence[Sample], recipe: DefaultRecipe, hardware: Hardware, stages: Stages
    ) -> None:
        self.recipe, self.hardware, self.stages = recipe, hardware, stages
        authors = (HUMAN, *modelled_generators(samples))
        self.settings = DetectorSettings(
            recipe.language_model, recipe.extractor, authors, recipe.adapter_rank
        )
        self.crops = draw_stage_texts(samples, recipe)
        self.profile_texts = _texts(self.crops.tuning[:PROFILE_TEXTS])
        self.files: dict[str, Tensors] = {}

    def authorial_reader(self) -> AuthorialReader:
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

    def tuned_extractor(self) -> tuple[Extractor, Tensors]:
        """The extractor, and the weights of the φ that it was tuned under."""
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

    def read_and_fuse(self, reader: AuthorialReader, extractor: Extractor, phi: Tensors) -> Analysis:
        """Fits the SVM, the kernel and the fusion, and returns the analysis of the fusion's crops."""
        recipe, crops = self.recipe, self.crops
        labels = torch.tensor([crop.is_machine for crop in crops.signals])
        readings, windows = self.read("the SVM and the kernel", crops.signals, reader, extractor)
        svm = fit_text_svm(readings, crops.signals)
        is_machine = labels[windows["text"]]
        human, machine = windows["features"][~is_machine], windows["features"][is_machine]
        kernel = self.stages.run(
            "kernel", lambda: fit_kernel(human, machine, phi, recipe.seed, self.hardware.device)
        )
        sets = draw_references(human, machine, recipe.reference_size, recipe.seed)
        features = _text_means(windows["features"], windows)

        self.files |= {"svm": vars(svm), "kernel": kernel, "references": sets}

        unseen, unseen_features, margin, distances = self.signals(
            "the fusion", crops.fusion, reader, extractor
        )
        lengths = relative_lengths(_texts(crops.fusion))
        fusion = fit_fusion(margin, distances, lengths)
        held_out = Analysis(
            unseen, unseen_features, margin, distances, fusion.parts(margin, distances, lengths)
        )
        self.files["fusion"] = vars(fusion)
        self.files["ablation"] = fit_ablation(readings, features, labels, held_out)
        return held_out

    def calibrate(self, reader: AuthorialReader, extractor: Extractor, held_out: Analysis) -> None:
        def log_odds(crops: Sequence[Sample]) -> Tensor:
            *_, margin, distances = self.signals("the calibration", crops, reader, extractor)
            return (
                Fusion(**self.files["fusion"])
                .parts(margin, distances, relative_lengths(_texts(crops)))
                .sum(1)
            )

        calibration = fit_calibration(self.crops, self.recipe, self.settings.authors, held_out, log_odds)
        self.files[CALIBRATION_FILE] = stored_calibration(calibration)

    def signals(
        self, purpose: str, crops: Sequence[Sample], reader: AuthorialReader, extractor: Extractor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each crop's readings, features, margin and distances, once the SVM and the kernel are fitted."""
        readings, windows = self.read(purpose, crops, reader, extractor)
        margin = RbfSvm(**self.files["svm"]).margin(svm_features(readings, relative_lengths(_texts(crops))))
        kernel = load_kernel(self.files["kernel"], extractor.feature_size)
        with torch.no_grad():
            distances = References(kernel, self.files["references"]).distances(windows["features"])
        return readings, _text_means(windows["features"], windows), margin, _text_means(distances, windows)

    def read(
        self, purpose: str, crops: Sequence[Sample], reader: AuthorialReader, extractor: Extractor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Each crop's authorial readings, and each window's `features`, `text` number and `tokens`."""
        texts = _texts(crops)
        readings = self.stages.map(f"reading perplexities for {purpose}", partial(_readings, reader), texts)
        read_windows = partial(_window_features, extractor)
        windows = self.stages.map(f"reading features for {purpose}", read_windows, list(enumerate(texts)))
        return readings["means"], windows


@torch.no_grad()
def _readings(reader: AuthorialReader, texts: Sequence[str]) -> dict[str, Tensor]:
    return {"means": reader.read_texts(texts)}


def _window_features(extractor: Extractor, numbered: Sequence[tuple[int, str]]) -> dict[str, Tensor]:
    batches = list(extractor.read([text for _, text in numbered]))
    windows = [window for batch, _ in batches for window in batch]
    return {
        "features": torch.cat([features for _, features in batches]).cpu(),
        "text": torch.tensor([numbered[window.text_index][0] for window in windows]),
        "tokens": torch.tensor([len(window.tokens) for window in windows]),
    }


def _text_means(values: Tensor, windows: Tensors) -> Tensor:
    return weighted_means(values, windows["text"], windows["tokens"])


def _texts(crops: Sequence[Sample]) -> list[str]:
    return [crop.text for crop in crops]
