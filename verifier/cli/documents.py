"""What the commands that read documents share: their options, and reporting faults while they read."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.cli.options import FINISHED_WITH_FAULTS
from verifier.errors import VerifierError
from verifier.outputs import require_replaceable
from verifier.progress import say

if TYPE_CHECKING:
    from verifier.documents import Document, Fault

KINDS = "text, Markdown, PDF, DOCX, ODT, RTF, HTML, CSV, JSONL or ZIP"

TextColumnOption = Annotated[
    str, typer.Option("--text-column", metavar="NAME", help="The CSV column or JSONL key with the texts.")
]
FalseAlarmRateOption = Annotated[
    float,
    typer.Option(
        "--false-alarm-rate",
        metavar="RATE",
        help="The most of human texts to call machine or mixed; 0.01 is 1%.",
    ),
]
MissRateOption = Annotated[
    float, typer.Option("--miss-rate", metavar="RATE", help="The most of machine texts to call human.")
]
CalibrationOption = Annotated[
    Path | None,
    typer.Option("--calibration", metavar="FILE", help="What verifier calibrate wrote for your writers."),
]


class Faults:
    """Reports each fault on stderr, and ends the command with its own exit code if there was one."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, fault: "Fault") -> None:
        say(fault.message)
        self.count += 1

    def read(self, paths: Sequence[Path], text_column: str) -> Iterator["Document"]:
        return self._documents(self.require_a_document(read_inputs(paths, text_column)))

    def require_a_document(self, found: Iterator["Document | Fault"]) -> Iterator["Document | Fault"]:
        """Reads up to the first document now, so that wrong paths do not wait for the model to load."""
        from verifier.documents import Fault

        faults: list[Fault] = []
        for each in found:
            if not isinstance(each, Fault):
                return chain(faults, [each], found)
            faults.append(each)
        for fault in faults:
            self.add(fault)
        raise VerifierError(f"No document could be read; give {KINDS}.")

    def finish(self) -> None:
        if self.count:
            say(f"Documents left out: {self.count:,}. The causes are above.")
            raise typer.Exit(FINISHED_WITH_FAULTS)

    def _documents(self, found: Iterator["Document | Fault"]) -> Iterator["Document"]:
        from verifier.documents import Fault

        for each in found:
            if isinstance(each, Fault):
                self.add(each)
            else:
                yield each


def read_inputs(paths: Sequence[Path], text_column: str) -> Iterator["Document | Fault"]:
    """A spreadsheet or a calibration that verifier left in a folder is passed over, as its reports are."""
    from verifier.documents import Fault, read_documents

    for each in read_documents(paths, text_column):
        if (
            not isinstance(each, Fault)
            or Path(each.place) in paths
            or not _is_earlier_output(Path(each.place))
        ):
            yield each


def _is_earlier_output(path: Path) -> bool:
    try:
        return path.suffix.lower() in (".csv", ".json") and path.is_file() and _is_ours(path)
    except OSError:
        return False


def require_output(path: Path, suffix: str, reads: Sequence[Path] = ()) -> None:
    """It may replace only an earlier output of its kind. In a folder that is read, that is no document."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise VerifierError(f"{path} is not a {suffix} file; give a file name that ends in {suffix}.")
    if not path.parent.is_dir():
        raise VerifierError(f"The folder {path.parent} does not exist; create it, or choose another.")
    require_replaceable(path, (read for read in reads if not read.is_dir()), _is_ours)


def _is_ours(path: Path) -> bool:
    from verifier.report.page import is_report
    from verifier.report.spreadsheet import is_spreadsheet

    return {".html": is_report, ".csv": is_spreadsheet, ".json": _is_calibration}[path.suffix.lower()](path)


def _is_calibration(path: Path) -> bool:
    from verifier.verdicts.calibration import Calibration

    try:
        Calibration.load(path)
    except VerifierError:
        return False
    return True
