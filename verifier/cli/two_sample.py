import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.documents import Faults, TextColumnOption
from verifier.cli.options import DeviceOption, ModelOption, load_verifier


def two_sample(
    a: Annotated[Path, typer.Argument(metavar="A", help="A folder, or a JSONL or CSV file.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The collection to compare it with.")],
    level: Annotated[float, typer.Option(help="The accepted chance of finding a false difference.")] = 0.05,
    text_column: TextColumnOption = "text",
    seed: Annotated[int, typer.Option(help="Fixes the sample and the permutations.")] = 0,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Test whether two collections of text come from one distribution.

    Prints JSON with a p-value. A difference may be one of topic or genre, not of authorship.
    """
    from verifier.two_sample import compare, usable_sentences

    faults = Faults()
    comparison = compare(
        (usable_sentences(document.text) for document in faults.read([a], text_column)),
        (usable_sentences(document.text) for document in faults.read([b], text_column)),
        lambda sentences: load_verifier(model, device).kernel_matrix(sentences),
        level=level,
        seed=seed,
    )
    print(json.dumps(asdict(comparison) | {"unreadable": faults.count}, indent=2))
    faults.finish()
