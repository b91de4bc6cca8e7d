import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from verifier.cli.options import DeviceOption
from verifier.errors import VerifierError
from verifier.progress import say

_STAGES_IN_OUT = ".stages"
_LARGEST_SEED = 2**32 - 1  # NumPy's


def train(
    corpora: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Folders or JSONL files, in our format or PAN's."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the model.")],
    recipe: Annotated[
        Literal["default", "paper"], typer.Option(help="paper is ALMs and MMD-MP as published.")
    ] = "default",
    texts: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train on about this many texts in all.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Passes of fine-tuning, in place of the recipe's.")
    ] = None,
    encoder: Annotated[
        Literal["openai-detector", "xlm-roberta", "modernbert"] | None,
        typer.Option(help="What the default recipe's kernel reads the commonest language with."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=_LARGEST_SEED, metavar="N", help="Fixes every draw.")] = 0,
    device: DeviceOption = "auto",
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep finished stages here, also after the model is written."),
    ] = None,
) -> None:
    """Train a model folder on labelled texts.

    After a stop, the same command goes on from the last finished stage.
    """
    from verifier.runtime.folder import MANIFEST
    from verifier.runtime.hardware import use_granted_cores
    from verifier.train import pipeline
    from verifier.train.fused.recipe import ENCODERS

    use_granted_cores()
    given: dict[str, Any] = {"seed": seed, "texts": texts, "epochs": epochs}
    if encoder and recipe == "paper":
        raise VerifierError("The paper recipe has its own encoder; leave out --encoder.")
    given["extractor"] = encoder and ENCODERS[encoder]
    settings = pipeline.RECIPES[recipe](**{name: value for name, value in given.items() if value is not None})
    pipeline.train(corpora, out, settings, cache or out / _STAGES_IN_OUT, device)
    # Under a launcher, the other processes come back here while the first still needs the stages.
    if (out / MANIFEST).exists():
        if cache is None:
            shutil.rmtree(out / _STAGES_IN_OUT, ignore_errors=True)
        say(f"The model is in {out}; give it to other commands with --model.")
