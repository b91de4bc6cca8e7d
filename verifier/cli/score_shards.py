from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.options import FINISHED_WITH_FAULTS, DeviceOption, ModelOption, load_verifier
from verifier.cli.predict import ResumeOption
from verifier.errors import VerifierError
from verifier.progress import say


def score_shards(
    sources: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="JSONL or Parquet files, or folders of them.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where scores.jsonl goes.")],
    model: ModelOption = None,
    device: DeviceOption = "auto",
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By default, one for each GPU or core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Join a running Ray cluster: auto, or HOST:PORT.")
    ] = None,
    resume: ResumeOption = False,
) -> None:
    """Score shards of documents on many cores or machines.

    Each document (id, text) gets score, the probability that a machine wrote it. Needs the extra ray.
    """
    if not (find_spec("ray") and find_spec("pyarrow")):
        raise VerifierError("score-shards needs Ray; run pip install '.[ray]' in verifier's source folder.")
    from verifier.shards.output import write_scores
    from verifier.shards.pipeline import score_on_ray

    load = partial(load_verifier, model.absolute() if model else None)
    score = partial(score_on_ray, load=load, device=device, workers=workers, address=cluster)
    outcome = write_scores(sources, out, score, resume)
    say(f"Scores in {outcome.path}: {outcome.answers:,}.")
    if outcome.faults:
        say(f"Rows that could not be scored: {outcome.faults:,}. The causes are above.")
        raise typer.Exit(FINISHED_WITH_FAULTS)
