import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.chunks import chunks
from verifier.cli.documents import FalseAlarmRateOption, Faults, TextColumnOption, require_output
from verifier.cli.options import DeviceOption, ModelOption, load_verifier
from verifier.progress import say
from verifier.runtime.isolation import Failure, isolating
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE

if TYPE_CHECKING:
    from verifier.documents import Document
    from verifier.verdicts.results import Result

CheckAll = Callable[[Sequence[str]], list["Result"]]
Checked = tuple["Document", "Result"]


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Text, Markdown, PDF, DOCX, CSV or JSONL files, folders, or - for stdin."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="Also write a page that shows why.")
    ] = None,
    false_alarm_rate: FalseAlarmRateOption = FALSE_ALARM_RATE,
    miss_rate: Annotated[
        float, typer.Option(metavar="RATE", help="The most of machine texts to call human.")
    ] = MISS_RATE,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What verifier calibrate wrote for your writers.")
    ] = None,
    text_column: TextColumnOption = "text",
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Say whether each document is human, machine or undecided."""
    from verifier.report import Entry, within_report_limit, write_report
    from verifier.report.tables import print_verdicts
    from verifier.verdicts.calibration import Calibration

    faults = Faults()
    documents: Iterable[Document] = faults.read(paths, text_column)
    if html:
        require_output(html, ".html")
        documents = within_report_limit(documents)
    writers = Calibration.load(calibration) if calibration else None
    verifier = load_verifier(model, device)
    check_all = partial(
        verifier.check_all, false_alarm_rate=false_alarm_rate, miss_rate=miss_rate, calibration=writers
    )
    check_all([])  # refuses a rate or a calibration that cannot be used

    rows, for_report = [], []
    for document, result in _check_in_chunks(documents, check_all, verifier.chunk_characters, faults):
        if as_json:
            print(json.dumps({"id": document.id, **result.as_json(), "source": document.place}), flush=True)
        else:
            rows.append((str(document.id), result))
        if html:
            for_report.append(Entry(str(document.id), document.text, result))
    if rows:
        print_verdicts(rows)
    if html and for_report:
        write_report(html, for_report)
        say(f"The report is in {html}.")
    faults.finish()


def _check_in_chunks(
    documents: Iterable["Document"], check_all: CheckAll, characters: int, faults: Faults
) -> Iterator[Checked]:
    done = 0
    for chunk in chunks(documents, lambda document: len(document.text), characters):
        if done:
            say(f"Checked so far: {done:,}")
        yield from _check_chunk(chunk, check_all, faults)
        done += len(chunk)


def _check_chunk(chunk: list["Document"], check_all: CheckAll, faults: Faults) -> Iterator[Checked]:
    from verifier.documents import Fault

    for document, result in zip(chunk, isolating(check_all, [each.text for each in chunk]), strict=True):
        if isinstance(result, Failure):
            faults.add(Fault(document.place, f"the model failed on this document ({result.cause})"))
        else:
            yield document, result
