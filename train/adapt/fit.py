"""Adapts a model of the default recipe, stage by stage, and measures it against the one it started from."""

import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from verifier.detectors.fused.detector import FusedDetector, load_fusions
from verifier.detectors.fused.kernel_signal import FILES
from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.errors import VerifierError
from verifier.pan.figures import Comparison, compare
from verifier.progress import say
from verifier.runtime.folder import FORMAT_VERSION, Manifest, ModelFolder, Tensors, as_tensors
from verifier.runtime.hardware import Hardware
from verifier.verdicts.calibration import CALIBRATION_FILE, Calibration
from verifier.verdicts.results import probability_of

from ..data.samples import Sample
from ..fused.fit import read_and_fit_fusion
from ..fused.forecast import announce_verdicts, read_nothing
from ..fused.perplexity import read_perplexities
from ..fused.reading import KeptSignals
from ..fused.tuning import Tuning
from ..stages import Stages
from .calibration import adapt_calibration
from .fusion import blend_fusions
from .kernel import adapt_kernel_signal
from .plan import Crops, Plan, text_key
from .recipe import AdaptRecipe
from .svm import adapt_svm

# A hash of each text that adaptations were fitted on, so that a later one never holds such a text out.
FITTED_FILE = "fitted-texts"
MAX_COMPARED_TEXTS = 1000  # of each class
_AUTHORIAL_FILES = ("vocabulary", "language-model-profile", "adapters")


def require_adaptable(folder: ModelFolder) -> None:
    if folder.manifest.recipe != "default":
        raise VerifierError(
            f"The model in {folder.path} follows the paper recipe, which cannot be adapted; "
            "start from a model of the default recipe."
        )


def fit_adapted(
    samples: Sequence[Sample], folder: ModelFolder, recipe: AdaptRecipe, hardware: Hardware, stages: Stages
) -> tuple[Manifest, list[tuple[str, Tensors]], Comparison]:
    settings = folder.settings(FusedSettings)
    names = (branch.file(name) for branch in settings.extractors for name in FILES)
    files: dict[str, Tensors] = {name: folder.tensors(name) for name in (*_AUTHORIAL_FILES, "svm", *names)}
    fusions = load_fusions(folder, settings)
    stored = Calibration.parse(folder.document(CALIBRATION_FILE), folder.path)
    fitted = _fitted_keys(folder)
    plan = Plan(samples, settings, fitted, recipe.seed)
    _announce(plan, stored, adapt_calibration(stored, plan, recipe, read_nothing))

    compared = _compared(plan.held_out, recipe.seed)

    def probabilities(detector: FusedDetector) -> list[float]:
        readings = detector.read([plan.openings[sample.text] for sample in compared])
        return [probability_of(reading.log_odds) for reading in readings]

    before = probabilities(FusedDetector(settings, KeptSignals(settings, files, hardware, stages), fusions))
    crops = {branch: Crops(plan, branch, settings, recipe, stages) for branch in plan.parts}
    for branch, its in crops.items():
        tuning = Tuning(settings.extractors[branch], recipe.tuning, hardware, 1, recipe.seed)
        start = {name: files[branch.file(name)] for name in FILES}
        signal = _kernel_signal(start, tuning, recipe, its, stages)
        files |= {branch.file(name): tensors for name, tensors in signal.items()}
    if Branch.MAIN in crops:  # as in training, the SVM learns from the main language alone
        svm_crops, authorial = crops[Branch.MAIN].svm(), {name: files[name] for name in _AUTHORIAL_FILES}
        readings = read_perplexities(settings, authorial, svm_crops, hardware, stages)
        files["svm"] = stages.call(adapt_svm, files["svm"], readings, svm_crops)

    signals = KeptSignals(settings, files, hardware, stages)
    for branch, its in crops.items():
        own = read_and_fit_fusion(signals, its.fusion(), its.fusion_splices(), branch)
        fusions[branch] = blend_fusions(fusions[branch], own, len(plan.parts[branch].fusion))
    detector = FusedDetector(settings, signals, fusions)
    calibration = adapt_calibration(stored, plan, recipe, detector.read)
    labels, topics = [s.is_machine for s in compared], [s.topic for s in compared]
    comparison = compare(labels, before, probabilities(detector), topics)

    files |= {branch.file("fusion"): fusion.tensors() for branch, fusion in fusions.items()}
    files[CALIBRATION_FILE] = as_tensors(calibration.model_dump_json())
    files[FITTED_FILE] = {"keys": torch.tensor(sorted(fitted.union(map(text_key, plan.fitted))))}
    training = {
        "adapted_from": {"fingerprint": folder.fingerprint, "training": folder.manifest.training},
        "recipe": asdict(recipe),
        "precision": hardware.precision,
        "comparison": asdict(comparison),
    }
    changes = {"format_version": FORMAT_VERSION, "seed": recipe.seed, "training": training}
    return folder.manifest.model_copy(update=changes), list(files.items()), comparison


def _kernel_signal(
    start: dict[str, Tensors], tuning: Tuning, recipe: AdaptRecipe, crops: Crops, stages: Stages
) -> dict[str, Tensors]:
    inputs = start, tuning, recipe.anchors, crops.tuning(), crops.validation(), crops.references()
    stages = stages.reading(adapt_kernel_signal, *inputs)
    return stages.run("result", lambda: adapt_kernel_signal(*inputs, stages))


def _fitted_keys(folder: ModelFolder) -> set[int]:
    is_adapted = FITTED_FILE in {Path(name).stem for name in folder.manifest.checksums}
    return set(folder.tensors(FITTED_FILE)["keys"].tolist()) if is_adapted else set()


def _compared(samples: Sequence[Sample], seed: int) -> list[Sample]:
    mixed = random.Random(seed).sample(samples, len(samples))
    sides = ([sample for sample in mixed if sample.is_machine == label] for label in (False, True))
    return [sample for side in sides for sample in side[:MAX_COMPARED_TEXTS]]


def _announce(plan: Plan, stored: Calibration, coming: Calibration) -> None:
    say(f"Fitting on {len(plan.fitted):,} texts, and holding out {len(plan.held_out):,} on other topics.")
    for branch, texts in plan.unused.items():
        if texts:
            say(f"The {branch.value} branch is not adapted: its {len(texts):,} texts are too few in a class.")
    announce_verdicts(coming)
    if lost := sorted(stored.by_language.keys() - coming.by_language.keys()):
        say(
            f"Texts in {', '.join(lost)} will be undecided: their scores change, and the corpus has too few "
            "human texts to measure them again. Check those with the starting model."
        )
