"""The files that check writes. None replaces a document, or anything else that verifier did not write."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from verifier.cli.documents import require_output
from verifier.documents import Fault
from verifier.errors import VerifierError
from verifier.outputs import replacing
from verifier.progress import say
from verifier.report.entries import Entry, Row
from verifier.report.folder import INDEX, ReportFolder
from verifier.report.page import article, write_report
from verifier.report.spreadsheet import spreadsheet


class Outputs:
    def __init__(
        self, reads: Sequence[Path], html: Path | None, csv: Path | None, reports: Path | None
    ) -> None:
        """Refuses a wrong name now, before the long part."""
        self._html, self._csv, self._reports = html, csv, reports
        self._reads = reads
        self._outcomes: list[Entry | Fault] = []
        self._rows: list[Row] = []
        self._folder = ReportFolder(self._write_page)
        self._places = {
            str(read / output.resolve().relative_to(read.resolve()))
            for read, output in product(reads, filter(None, (html, csv)))
            if output.resolve().is_relative_to(read.resolve())
        }
        if html:
            require_output(html, ".html", self._reads)
        if csv:
            require_output(csv, ".csv", self._reads)
        if reports:
            if reports.is_file() or not reports.parent.is_dir():
                raise VerifierError(f"{reports} cannot be a folder; name one in a folder that exists.")
            if html and html.resolve() == (reports / INDEX).resolve():
                raise VerifierError(f"{html} is the index of --reports; give --html another name.")
            if reports.is_dir():
                require_output(reports / INDEX, ".html", self._reads)

    def holds(self, place: str) -> bool:
        """Whether this is an earlier output that is to be replaced, met in a folder that is read."""
        return place in self._places or place.rpartition(", line ")[0] in self._places

    def add(self, outcome: Entry | Fault) -> None:
        if self._html:
            self._outcomes.append(outcome)
        if self._csv:
            self._rows.append(Row.of(outcome))
        if self._reports:
            self._folder.add(Row.of(outcome), article(outcome) if isinstance(outcome, Entry) else None)

    def finish(self) -> None:
        if self._csv:
            with replacing(self._csv) as unfinished:
                unfinished.write_bytes(spreadsheet(self._rows))
            say(f"The spreadsheet is in {self._csv}.")
        if self._html:
            write_report(self._html, self._outcomes)
            say(f"The report is in {self._html}.")
        if self._reports:
            self._folder.finish()
            say(f"The reports are in {self._reports}; start at {self._reports / INDEX}.")

    def _write_page(self, name: str, contents: bytes) -> None:
        assert self._reports
        self._reports.mkdir(exist_ok=True)
        require_output(self._reports / name, ".html", self._reads)
        with replacing(self._reports / name) as unfinished:
            unfinished.write_bytes(contents)
