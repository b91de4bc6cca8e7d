"""Fits the perplexity signal: the vocabulary's classes, the authorial adapters and the SVM."""

from collections.abc import Sequence
from functools import cache, partial

import torch
from torch import Tensor

from verifier.detectors.fused.authorial import AuthorialReader
from verifier.detectors.fused.fusion import relative_lengths
from verifier.detectors.fused.language_model import LanguageModel
from verifier.detectors.fused.settings import FusedSettings
from verifier.detectors.fused.signals import load_authorial, svm_features
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware

from ..data.samples import Crop
from ..stages import Stages
from ..svm import fit_svm
from .adapters import fit_adapters, predict_tokens
from .vocabulary import order_vocabulary

PROFILE_TEXTS = 48
SVM_PENALTY, SVM_WIDTH = 3.0, 4.0


def fit_authorial(
    settings: FusedSettings, listed_tokens: int, crops: Sequence[Crop], hardware: Hardware, seed: int
) -> dict[str, Tensors]:
    """The files that `load_authorial` reads."""
    texts = [crop.text for crop in crops]
    order = order_vocabulary(settings.language_model, texts, listed_tokens)
    model = LanguageModel(settings.language_model, order, hardware)
    profile = model.measure_profile(texts[:: 1 + len(texts) // PROFILE_TEXTS])
    model.lower_precision(profile)
    torch.manual_seed(seed)
    adapters = settings.new_adapters(model.width).to(hardware.device)
    weights = fit_adapters(predict_tokens(model, settings.authors, crops), adapters, seed)
    return {"vocabulary": {"order": order}, "language-model-profile": profile, "adapters": weights}


def read_perplexities(
    settings: FusedSettings,
    files: dict[str, Tensors],
    crops: Sequence[Crop],
    hardware: Hardware,
    stages: Stages,
) -> Tensor:
    """[crops, readings]"""
    reader = cache(partial(load_authorial, settings, files.__getitem__, hardware))

    @torch.no_grad()
    def read(texts: Sequence[str]) -> dict[str, Tensor]:
        return {"means": reader().read(texts)[0]}

    stages = stages.reading(AuthorialReader, settings.language_model, files, hardware)
    return stages.map("reading perplexities", read, [crop.text for crop in crops])["means"]


def fit_text_svm(readings: Tensor, crops: Sequence[Crop]) -> Tensors:
    features = svm_features(readings, relative_lengths([len(crop.text) for crop in crops]))
    return vars(fit_svm(features, torch.tensor([crop.is_machine for crop in crops]), SVM_PENALTY, SVM_WIDTH))
