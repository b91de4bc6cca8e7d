import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from verifier.cli.documents import TextColumnOption
from verifier.cli.labelled import HumanLabelOption, LabelColumnOption, TopicColumnOption
from verifier.cli.options import DeviceOption
from verifier.errors import VerifierError
from verifier.progress import say

_STAGES_IN_OUT = ".stages"
_LARGEST_SEED = 2**32 - 1  # NumPy's

CorporaArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="CORPUS...", help="Labelled CSV, JSONL or Parquet files, PAN's data, or a folder of classes."
    ),
]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the model.")]
TextsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Train on about this many texts in all.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=_LARGEST_SEED, metavar="N", help="Fixes every draw.")]
CacheOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Keep finished stages here, also after the model is written."),
]


def train(
    corpora: CorporaArgument,
    out: OutOption,
    recipe: Annotated[
        Literal["default", "paper"], typer.Option(help="paper is ALMs and MMD-MP as published.")
    ] = "default",
    texts: TextsOption = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Passes of fine-tuning, in place of the recipe's.")
    ] = None,
    encoder: Annotated[
        Literal["openai-detector", "xlm-roberta", "modernbert"] | None,
        typer.Option(help="Reads the commonest language: openai-detector for English, else xlm-roberta."),
    ] = None,
    text_column: TextColumnOption = "text",
    label_column: LabelColumnOption = None,
    topic_column: TopicColumnOption = None,
    human_label: HumanLabelOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    cache: CacheOption = None,
) -> None:
    """Train a model folder on labelled texts, from nothing.

    After a stop, the same command goes on from the last finished stage.
    """
    from verifier.documents.labelled import Columns
    from verifier.train import pipeline

    if encoder and recipe == "paper":
        raise VerifierError("The paper recipe has its own encoder; leave out --encoder.")
    given: dict[str, Any] = {"seed": seed, "texts": texts, "epochs": epochs}
    settings = pipeline.RECIPES[recipe](**{name: value for name, value in given.items() if value is not None})
    columns = Columns(text_column, label_column, topic_column, human_label or ())
    with making_model(out, cache) as stages:
        pipeline.train(corpora, out, settings, stages, device, columns, encoder)


@contextmanager
def making_model(out: Path, cache: Path | None) -> Iterator[Path]:
    """Yields the folder for the stages."""
    from verifier.runtime.folder import MANIFEST
    from verifier.runtime.hardware import use_granted_cores

    use_granted_cores()
    yield cache or out / _STAGES_IN_OUT
    # Under a launcher, the other processes come back here while the first still needs the stages.
    if (out / MANIFEST).exists():
        if cache is None:
            shutil.rmtree(out / _STAGES_IN_OUT, ignore_errors=True)
        say(f"The model is in {out}; give it to other commands with --model.")
