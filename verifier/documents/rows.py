"""Files with one document a row: JSONL and CSV."""

from collections.abc import Iterator, Mapping
from typing import Any

from verifier.documents.delimited import MissingColumn
from verifier.documents.document import Document, Fault, Unreadable
from verifier.documents.fields import CaseId, id_fault, text_fault
from verifier.documents.jsonl import BadLine
from verifier.documents.source import Source
from verifier.documents.tables import read_table


def row_documents(source: Source, text_column: str) -> Iterator[Document | Fault]:
    try:
        table = read_table(source, [[text_column]])
    except MissingColumn as error:
        raise Unreadable(f"{error}; name the one that holds the texts with --text-column") from error
    taken: set[CaseId] = set()
    row = None
    for row in table.rows:
        place = f"{source}, line {row.number}"
        if isinstance(row, BadLine):
            yield Fault(place, row.cause)
        else:
            yield _document(place, row.fields, table.keys[0], taken)
    if row is None:
        raise Unreadable("the file has no rows; give one with a text on each")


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
