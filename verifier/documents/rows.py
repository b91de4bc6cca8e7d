"""Files with one document a row: JSONL and CSV."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from verifier import limits
from verifier.documents.document import Document, Fault, Unreadable
from verifier.documents.fields import CaseId, id_fault, quote, text_fault
from verifier.documents.jsonl import BadLine, read_lines

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
# The first is no delimiter at all, so that in a file of one column a comma is part of the text.
_DELIMITERS = "\0,;\t|"
_LINES_SEARCHED_FOR_HEADER = 20
_NO_ROWS = "the file has no rows; give one with a text on each"


def jsonl_documents(path: Path, text_key: str) -> Iterator[Document | Fault]:
    taken: set[CaseId] = set()
    line = None
    for line in read_lines(path):
        place = _place(path, line.number)
        if isinstance(line, BadLine):
            yield Fault(place, line.cause)
        else:
            yield _document(place, line.fields, text_key, taken)
    if line is None:
        raise Unreadable(_NO_ROWS)


def csv_documents(path: Path, content: str, text_column: str) -> Iterator[Document | Fault]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    column = _name(text_column)
    skipped, delimiter, header = _find_header(content, column)
    if header.count(column) > 1:
        raise Unreadable(f"two columns are named {quote(text_column)}; rename one")
    taken: set[CaseId] = set()
    row = None
    for number, row in _rows(content, skipped, delimiter):
        place = _place(path, number)
        if isinstance(row, str):
            yield Fault(place, row)
        elif len(row) <= header.index(column) or any(cell.strip() for cell in row[len(header) :]):
            yield Fault(place, "the row's cells do not match the header's; put each text in double quotes")
        else:
            cells = dict(zip(header, row, strict=False))
            own_id = {"id": cells["id"].strip()} if cells.get("id", "").strip() else {}
            yield _document(place, own_id | {column: cells[column]}, column, taken)
    if row is None:
        raise Unreadable(_NO_ROWS)


def _find_header(content: str, column: str) -> tuple[int, str, list[str]]:
    """Its line number, delimiter and names. The column's name settles all three, also below a title."""
    opening = list(islice(_lines(content), _LINES_SEARCHED_FOR_HEADER))
    readings = [
        (number, delimiter, [_name(cell) for cell in next(_reader(iter([line]), delimiter, strict=False))])
        for number, line in enumerate(opening, 1)
        for delimiter in _DELIMITERS
    ]
    for reading in readings:
        if column in reading[2]:
            return reading
    first_line = next((line.strip() for line in opening if line.strip()), "")
    raise Unreadable(
        f"no column is named {quote(column)} (the file begins {quote(first_line)}); "
        "name the one that holds the texts with --text-column"
    )


def _rows(content: str, skipped: int, delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not blank, or the cause that it cannot be read, with its first line."""
    reader = _reader(islice(_lines(content), skipped, None), delimiter, strict=True)
    while True:
        number = skipped + reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = skipped + reader.line_num
            yield number, f"a quote is misplaced, and hides all up to line {last}; save the file again as CSV"
        else:
            if any(cell.strip() for cell in row):
                yield number, row


def _reader(lines: Iterator[str], delimiter: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _lines(content: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(content))


def _name(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def _place(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def _document(place: str, fields: Mapping[str, Any], text_key: str, taken: set[CaseId]) -> Document | Fault:
    if cause := text_fault(fields, text_key):
        return Fault(place, cause if text_key in fields else f"{cause}, or name another with --text-column")
    text = fields[text_key]
    if "id" not in fields:
        return Document(place, text, place)
    if cause := id_fault(fields, taken):
        return Fault(place, cause)
    taken.add(fields["id"])
    return Document(fields["id"], text, place)
