"""Fits the default recipe, stage by stage, with the code that scoring uses."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from verifier.detectors.fused.detector import FusedDetector
from verifier.detectors.fused.fusion import Fusion
from verifier.detectors.fused.settings import Branch, FusedSettings, MultilingualSettings
from verifier.runtime.folder import Manifest, Tensors, as_tensors
from verifier.runtime.hardware import Hardware
from verifier.verdicts.calibration import CALIBRATION_FILE

from ..data.samples import Crop, Pair, Sample
from ..stages import Stages
from .averaging import average_states
from .calibration import calibrator
from .forecast import announce_verdicts, read_nothing
from .fusion import fit_fusion
from .kernel import fit_kernel_signal
from .perplexity import fit_authorial, fit_text_svm, read_perplexities
from .plan import Plan
from .reading import KeptSignals
from .recipe import DefaultRecipe
from .tuning import Tuning, tune_extractor
from .twin_pairs import twin_pairs


def fit_default(
    samples: Sequence[Sample], recipe: DefaultRecipe, hardware: Hardware, stages: Stages
) -> tuple[Manifest, list[tuple[str, Tensors]]]:
    plan = Plan(samples, recipe, stages, hardware.cleaners)
    calibrate = calibrator(plan.splits, plan.language, recipe.texts, recipe.seed, hardware.cleaners)
    announce_verdicts(calibrate(read_nothing))
    multilingual = MultilingualSettings(plan.language, recipe.multilingual_extractor)
    settings = FusedSettings(
        recipe.language_model,
        recipe.extractor,
        plan.authors,
        recipe.adapter_rank,
        multilingual if Branch.MULTILINGUAL in plan.splits else None,
    )
    files: dict[str, Tensors] = {}
    validation = {}
    for branch, extractor in settings.extractors.items():
        tuned = _tuned(Tuning(extractor, recipe.tuning, hardware, recipe.epochs, recipe.seed), plan, branch)
        validation[branch.value] = tuned["validation"]
        inputs = (
            tuned["lora"],
            tuned["phi"],
            plan.kernel(branch),
            recipe.reference_size,
            hardware,
            recipe.seed,
        )
        signal = stages.call(fit_kernel_signal, extractor, *inputs)
        files |= {branch.file(name): tensors for name, tensors in signal.items()}
    files |= _perplexity_signal(settings, plan, hardware)

    signals = KeptSignals(settings, files, hardware, stages)
    fusions = {
        branch: read_and_fit_fusion(signals, plan.fusion(branch), plan.fusion_splices(branch), branch)
        for branch in settings.extractors
    }
    files |= {branch.file("fusion"): fusion.tensors() for branch, fusion in fusions.items()}
    calibration = calibrate(FusedDetector(settings, signals, fusions).read)
    files[CALIBRATION_FILE] = as_tensors(calibration.model_dump_json())
    manifest = Manifest(
        recipe="default",
        seed=recipe.seed,
        base_models=[recipe.language_model.base, *(each.base for each in settings.extractors.values())],
        settings=asdict(settings),
        training={"recipe": asdict(recipe), "precision": hardware.precision, "validation": validation},
    )
    return manifest, list(files.items())


def _tuned(tuning: Tuning, plan: Plan, branch: Branch) -> dict[str, Any]:
    groups = plan.tuning(branch)
    if branch is Branch.MAIN and plan.language == "en":
        samples = plan.splits[branch].networks
        groups += twin_pairs(samples, len(groups), plan.recipe.twin_writer, tuning, plan.stages)
    inputs = tuning, groups, plan.validation(branch)
    stages = plan.stages.reading(tune_extractor, *inputs)
    validation = stages.run("result", lambda: tune_extractor(*inputs, stages))["validation"]
    states = [stages.load(f"state-{number + 1}") for number in range(len(validation))]
    return {**average_states(states, validation), "validation": validation}


def _perplexity_signal(settings: FusedSettings, plan: Plan, hardware: Hardware) -> dict[str, Tensors]:
    recipe, stages, crops = plan.recipe, plan.stages, plan.svm()
    files = stages.call(
        fit_authorial, settings, recipe.listed_tokens, plan.author_crops, hardware, recipe.seed
    )
    readings = read_perplexities(settings, files, crops, hardware, stages)
    return files | {"svm": stages.call(fit_text_svm, readings, crops)}


def read_and_fit_fusion(
    signals: KeptSignals, pairs: Sequence[Pair], splices: Sequence[Crop], branch: Branch
) -> Fusion:
    humans = signals.read([pair.human.text for pair in pairs], branch)
    machines = signals.read([pair.machine.text for pair in pairs], branch)
    spliced = signals.read([crop.text for crop in splices], branch, along=True)
    return fit_fusion(pairs, humans, machines, splices, spliced)
