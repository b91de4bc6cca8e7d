"""What check and calibrate share: their options, and reading documents while faults are reported."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.cli.options import FINISHED_WITH_FAULTS
from verifier.errors import VerifierError
from verifier.progress import say

if TYPE_CHECKING:
    from verifier.documents import Document, Fault


TextColumnOption = Annotated[
    str, typer.Option("--text-column", metavar="NAME", help="The CSV column or JSONL key with the texts.")
]
FalseAlarmRateOption = Annotated[
    float,
    typer.Option(
        "--false-alarm-rate", metavar="RATE", help="The most of human texts to call machine; 0.01 is 1%."
    ),
]


class Faults:
    """Reports each fault on stderr, and ends the command with its own exit code if there was one."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, fault: "Fault") -> None:
        say(fault.message)
        self.count += 1

    def read(self, paths: Sequence[Path], text_column: str) -> Iterator["Document"]:
        """Reads up to the first document now, so that wrong paths do not wait for the model to load."""
        documents = self._documents(paths, text_column)
        first = next(documents, None)
        if first is None:
            raise VerifierError("No document could be read; give text, Markdown, PDF, DOCX, CSV or JSONL.")
        return chain([first], documents)

    def finish(self) -> None:
        if self.count:
            say(f"Documents left out: {self.count:,}. The causes are above.")
            raise typer.Exit(FINISHED_WITH_FAULTS)

    def _documents(self, paths: Sequence[Path], text_column: str) -> Iterator["Document"]:
        from verifier.documents import Fault, read_documents

        for found in read_documents(paths, text_column):
            if isinstance(found, Fault):
                self.add(found)
            else:
                yield found


def require_output(path: Path, suffix: str) -> None:
    """No document has such an ending, so no input is ever overwritten."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise VerifierError(f"{path} is not a {suffix} file; give a file name that ends in {suffix}.")
    if not path.parent.is_dir():
        raise VerifierError(f"The folder {path.parent} does not exist; create it, or choose another.")
