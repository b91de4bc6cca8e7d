"""Turns corpora into a model folder: from nothing, or from a finished model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.documents.labelled import Columns
from verifier.pan.figures import Comparison
from verifier.progress import say
from verifier.runtime.folder import ModelFolder, require_vacant, write_folder
from verifier.runtime.hardware import choose_hardware

from .adapt.fit import fit_adapted, require_adaptable
from .adapt.recipe import AdaptRecipe
from .data.corpus import read_corpora
from .data.languages import split_by_language
from .data.samples import Sample
from .data.survey import describe, require_topics, require_trainable, require_two_classes
from .fused.fit import fit_default
from .fused.recipe import ENCODERS, DefaultRecipe
from .paper.fit import fit_paper
from .paper.recipe import PaperRecipe
from .stages import Stages

Recipe = DefaultRecipe | PaperRecipe
RECIPES: dict[str, type[Recipe]] = {"default": DefaultRecipe, "paper": PaperRecipe}


def train(
    corpora: Sequence[Path],
    out: Path,
    recipe: Recipe,
    cache: Path,
    device: str = "auto",
    columns: Columns | None = None,
    encoder: str | None = None,
) -> None:
    """Finished stages are kept under `cache`: the same call after a kill goes on where it stopped."""
    samples = _start(corpora, columns, out, models_authors=True)
    require_trainable(samples)
    hardware = choose_hardware(device)
    if isinstance(recipe, PaperRecipe):
        hardware = replace(hardware, precision="float32")
    stages = Stages(cache)
    say(f"Training on {hardware.device} in {hardware.precision}; stages are kept in {stages.folder}.")
    if isinstance(recipe, DefaultRecipe):
        write_folder(out, *fit_default(samples, with_encoder(recipe, samples, encoder), hardware, stages))
    elif fitted := fit_paper(samples, recipe, hardware, stages):
        write_folder(out, *fitted)


def adapt(
    corpora: Sequence[Path],
    out: Path,
    recipe: AdaptRecipe,
    cache: Path,
    device: str = "auto",
    columns: Columns | None = None,
    model: Path | None = None,
) -> Comparison:
    """Starts from `model`, or the shipped one, and resumes as `train` does."""
    folder = ModelFolder.open(model)
    require_adaptable(folder)
    samples = _start(corpora, columns, out, models_authors=False)
    require_two_classes(samples)
    require_topics(samples)
    hardware, stages = choose_hardware(device), Stages(cache)
    say(f"Adapting on {hardware.device} in {hardware.precision}; stages are kept in {stages.folder}.")
    manifest, files, comparison = fit_adapted(samples, folder, recipe, hardware, stages)
    write_folder(out, manifest, files)
    return comparison


def with_encoder(recipe: DefaultRecipe, samples: Sequence[Sample], encoder: str | None) -> DefaultRecipe:
    """The recipe's usual encoder knows English alone."""
    if encoder:
        return replace(recipe, extractor=ENCODERS[encoder])
    if recipe.extractor != DefaultRecipe.extractor or (language := split_by_language(samples)[0]) == "en":
        return recipe
    say(f"Most texts are in '{language}', so the encoder is {recipe.multilingual_extractor.base.name}.")
    return replace(recipe, extractor=recipe.multilingual_extractor)


def _start(corpora: Sequence[Path], columns: Columns | None, out: Path, models_authors: bool) -> list[Sample]:
    require_vacant(out)
    samples = read_corpora(corpora, columns)  # first, since `out` could be taken for a class's folder
    out.mkdir(parents=True, exist_ok=True)  # so that a path that cannot be written fails now
    for line in describe(samples, models_authors).splitlines():
        say(line)
    return samples
