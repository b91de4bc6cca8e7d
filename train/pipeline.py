"""Turns corpora into a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.folder import require_vacant, write_folder
from verifier.hardware import choose_hardware
from verifier.progress import report

from .corpus import read_corpora
from .default import fit_default
from .paper.fit import fit_paper
from .paper.recipe import PaperRecipe
from .recipe import DefaultRecipe
from .stages import Stages
from .survey import describe, require_trainable

Recipe = DefaultRecipe | PaperRecipe
RECIPES: dict[str, type[Recipe]] = {"default": DefaultRecipe, "paper": PaperRecipe}


def train(corpora: Sequence[Path], out: Path, recipe: Recipe, cache: Path, device: str = "auto") -> None:
    """Finished stages are kept under `cache`: the same call after a kill goes on where it stopped."""
    require_vacant(out)
    out.mkdir(parents=True, exist_ok=True)  # so that a path that cannot be written fails now
    samples = read_corpora(corpora)
    for line in describe(samples).splitlines():
        report(line)
    require_trainable(samples)
    hardware = choose_hardware(device)
    if isinstance(recipe, PaperRecipe):
        hardware = replace(hardware, precision="float32")
    stages = Stages.for_run(cache, samples, recipe, hardware)
    report(f"Training on {hardware.device} in {hardware.precision}; stages are kept in {stages.folder}.")
    if isinstance(recipe, DefaultRecipe):
        write_folder(out, *fit_default(samples, recipe, hardware, stages))
    elif fitted := fit_paper(samples, recipe, hardware, stages):
        write_folder(out, *fitted)
