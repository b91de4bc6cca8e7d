import json
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    answers: Annotated[
        Path, typer.Argument(metavar="ANSWERS", help="A file of answers, or the folder that predict wrote.")
    ],
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="A PAN truth file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write evaluation.json and evaluation.prototext here.")
    ] = None,
    by_generator: Annotated[
        bool, typer.Option("--by-generator", help="Add the figures for each generator.")
    ] = False,
) -> None:
    """Print PAN's six figures for a file of answers, as JSON."""
    from verifier.pan.evaluate import evaluate_files

    print(json.dumps(evaluate_files(answers, truth, out=out, by_generator=by_generator), indent=2))
