from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.options import FINISHED_WITH_FAULTS, DeviceOption, ModelOption, load_verifier
from verifier.progress import say

ResumeOption = Annotated[
    bool, typer.Option("--resume", help="Finish a run that was stopped, and retry what failed.")
]


def predict(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="JSONL, CSV, or a folder that holds dataset.jsonl.")
    ],
    output_dir: Annotated[Path, typer.Argument(metavar="OUTPUT_DIR", help="Where answers.jsonl goes.")],
    model: ModelOption = None,
    device: DeviceOption = "auto",
    resume: ResumeOption = False,
) -> None:
    """Score a JSONL or CSV file of pairs or single texts.

    A pair (id, text1, text2) gets is_human, the probability that text2 is the human one.
    A single text (id, text) gets label, the probability that a machine wrote it.
    """
    from verifier.pan.predict import predict_file
    from verifier.runtime.instructions import instruction_set

    outcome = predict_file(source, output_dir, lambda: load_verifier(model, device), resume, instruction_set)
    say(f"Answers in {outcome.path}: {outcome.answers:,}.")
    if outcome.faults:
        say(f"Lines that could not be scored: {outcome.faults:,}. The causes are above.")
        raise typer.Exit(FINISHED_WITH_FAULTS)
