"""Turns corpora into a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.progress import say
from verifier.runtime.folder import require_vacant, write_folder
from verifier.runtime.hardware import choose_hardware

from .data.corpus import read_corpora
from .data.survey import describe, require_trainable
from .fused.fit import fit_default
from .fused.recipe import DefaultRecipe
from .paper.fit import fit_paper
from .paper.recipe import PaperRecipe
from .stages import Stages

Recipe = DefaultRecipe | PaperRecipe
RECIPES: dict[str, type[Recipe]] = {"default": DefaultRecipe, "paper": PaperRecipe}


def train(corpora: Sequence[Path], out: Path, recipe: Recipe, cache: Path, device: str = "auto") -> None:
    """Finished stages are kept under `cache`: the same call after a kill goes on where it stopped."""
    require_vacant(out)
    out.mkdir(parents=True, exist_ok=True)  # so that a path that cannot be written fails now
    samples = read_corpora(corpora)
    for line in describe(samples).splitlines():
        say(line)
    require_trainable(samples)
    hardware = choose_hardware(device)
    if isinstance(recipe, PaperRecipe):
        hardware = replace(hardware, precision="float32")
    stages = Stages(cache)
    say(f"Training on {hardware.device} in {hardware.precision}; stages are kept in {stages.folder}.")
    if isinstance(recipe, DefaultRecipe):
        write_folder(out, *fit_default(samples, recipe, hardware, stages))
    elif fitted := fit_paper(samples, recipe, hardware, stages):
        write_folder(out, *fitted)
