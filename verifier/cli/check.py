import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.chunks import chunks
from verifier.cli.documents import (
    KINDS,
    CalibrationOption,
    FalseAlarmRateOption,
    Faults,
    MissRateOption,
    TextColumnOption,
    read_inputs,
)
from verifier.cli.options import DeviceOption, ModelOption, load_checker
from verifier.progress import say
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE

if TYPE_CHECKING:
    from verifier.cli.check_outputs import Outputs
    from verifier.documents import Document, Fault
    from verifier.report.entries import Checker, Entry


def check(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help=f"Files ({KINDS}), folders, or - for stdin.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="Also write one page that shows why.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row for each document.")
    ] = None,
    reports: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write a page for each document, and an index.")
    ] = None,
    false_alarm_rate: FalseAlarmRateOption = FALSE_ALARM_RATE,
    miss_rate: MissRateOption = MISS_RATE,
    calibration: CalibrationOption = None,
    text_column: TextColumnOption = "text",
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Say whether each document is human, machine, mixed or undecided."""
    from verifier.cli.check_outputs import Outputs
    from verifier.report import within_report_limit
    from verifier.report.tables import print_verdicts

    outputs, faults = Outputs(paths, html, csv, reports), Faults()
    found: Iterable[Document | Fault] = faults.require_a_document(
        each for each in read_inputs(paths, text_column) if not outputs.holds(each.place)
    )
    if html:
        found = within_report_limit(found)
    checker = load_checker(model, device, false_alarm_rate, miss_rate, calibration)

    entries = _entries(found, checker, outputs, faults)
    if as_json:
        for entry in entries:
            print(json.dumps(entry.as_json()), flush=True)
    else:
        print_verdicts((str(entry.name), entry.result) for entry in entries)
    outputs.finish()
    faults.finish()


def _entries(
    found: Iterable["Document | Fault"], checker: "Checker", outputs: "Outputs", faults: Faults
) -> Iterator["Entry"]:
    from verifier.report.entries import Entry, characters

    done = 0
    for chunk in chunks(found, characters, checker.verifier.chunk_characters):
        if done:
            say(f"Checked so far: {done:,}")
        for outcome in checker(chunk):
            outputs.add(outcome)
            if isinstance(outcome, Entry):
                yield outcome
            else:
                faults.add(outcome)
        done += len(chunk)
