"""Turns a PAN input file into cases, keeping each bad line with its cause."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.documents.document import Unreadable
from verifier.documents.fields import CaseId, id_fault, text_fault
from verifier.documents.jsonl import BadLine, Row, at_line
from verifier.documents.tables import read_table
from verifier.errors import VerifierError
from verifier.pan.formats import FORMATS, PAIRS, SINGLES, Format

_LEADING_ID = re.compile(r'\s*\{\s*"id"\s*:\s*("(?:[^"\\]|\\.)*"|[-+.\deE]+)\s*,')
_URL = re.compile(r"[A-Za-z][A-Za-z\d+.-]+:/")  # a Path folds the two slashes into one


@dataclass(frozen=True)
class Case:
    line: int
    id: CaseId | None  # None where the line cannot be given an answer
    texts: tuple[str, ...] = ()
    fault: str | None = None


def read_rows(path: Path) -> Iterator[Row | BadLine]:
    """Of JSONL, CSV or TSV. Damage that hides an unknown number of cases is no fault of one line."""
    try:
        table = read_table(path, [["id"], [each.text_keys[0] for each in FORMATS]])
    except Unreadable as error:
        raise VerifierError(f"{path}: {error}.") from error
    for row in table.rows:
        if isinstance(row, BadLine) and row.hides_the_rest:
            raise VerifierError(at_line(path, row.number, row.cause))
        yield row


@dataclass(frozen=True)
class Dataset:
    path: Path
    format: Format
    size: int  # non-blank lines
    read: Callable[[Path], Iterator[Row | BadLine]] = read_rows
    unit: str = "line"  # what `read` numbers

    @classmethod
    def open(cls, source: Path) -> "Dataset":
        """Read the file through once. Most of its lines decide the format, so a stray one cannot."""
        path = source / "dataset.jsonl" if source.is_dir() else source
        require_file(path, "give a JSONL or CSV file, or a folder that holds dataset.jsonl")
        lines = Counter(_format_of(line) for line in read_rows(path))
        formats = [each for each, _ in lines.most_common() if each]
        if not formats:
            raise VerifierError(_why_no_cases(path))
        return cls(path, formats[0], lines.total())

    def __iter__(self) -> Iterator[Case]:
        return self.cases(set())

    def cases(self, taken: set[CaseId]) -> Iterator[Case]:
        """Adds each new id to `taken`."""
        rows = 0
        for line in self.read(self.path):
            case = _read_case(line, self.format, taken)
            if case.id is not None:
                taken.add(case.id)
            rows += 1
            yield case
        if rows != self.size:
            raise VerifierError(f"{self.path} changed during the run; run again once it is complete.")

    def at(self, number: int, cause: str) -> str:
        return at_line(self.path, number, cause, self.unit)

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def answered_ids(datasets: Iterable[Dataset]) -> Iterator[CaseId]:
    taken: set[CaseId] = set()
    return (case.id for dataset in datasets for case in dataset.cases(taken) if case.id is not None)


def require_local(path: Path) -> None:
    if _URL.match(path.as_posix()):
        raise VerifierError(
            f"{path.as_posix().replace(':/', '://', 1)} is a URL, and only local paths are used; "
            "copy the data to this machine, or mount its store as a folder."
        )


def require_file(path: Path, remedy: str) -> None:
    require_local(path)
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise VerifierError(f"{path} {problem}; {remedy}.")


def _format_of(line: Row | BadLine) -> Format | None:
    if isinstance(line, BadLine):
        return None
    return next((each for each in FORMATS if line.fields.keys() >= {"id", *each.text_keys}), None)


def _why_no_cases(path: Path) -> str:
    line = next(read_rows(path), None)
    if line is None:
        return f"{path} is empty; give a file with one case a line."
    meant_pairs = isinstance(line, Row) and not line.fields.keys().isdisjoint(PAIRS.text_keys)
    case = _read_case(line, PAIRS if meant_pairs else SINGLES, set())
    return at_line(path, line.number, f"{case.fault} (no line of the file is a usable case)")


def _read_case(line: Row | BadLine, expected: Format, taken: set[CaseId]) -> Case:
    if isinstance(line, BadLine):
        fields = _salvage_id(line.opening)
        return Case(line.number, None if id_fault(fields, taken) else fields["id"], fault=line.cause)
    if fault := id_fault(line.fields, taken):
        return Case(line.number, None, fault=fault)
    if fault := _text_fault(line, expected):
        return Case(line.number, line.fields["id"], fault=fault)
    return Case(line.number, line.fields["id"], tuple(line.fields[key] for key in expected.text_keys))


def _salvage_id(opening: bytes) -> Mapping[str, Any]:
    """The id of a broken line, if it comes first and is whole: a wrong id crashes PAN's evaluator."""
    match = _LEADING_ID.match(opening.decode("utf-8-sig", errors="replace"))
    try:
        return {"id": json.loads(match[1])} if match and "\ufffd" not in match[1] else {}
    except ValueError:
        return {}


def _text_fault(line: Row, expected: Format) -> str | None:
    if not line.fields.keys() >= set(expected.text_keys) and (other := _format_of(line)):
        return f"this file holds {expected.name}; move its {other.name} to a file of their own"
    return next(filter(None, (text_fault(line.fields, key) for key in expected.text_keys)), None)
