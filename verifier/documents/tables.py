"""Rows of CSV, TSV and JSONL, whatever they hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from verifier.documents.delimited import column_name, read_delimited
from verifier.documents.encodings import decode
from verifier.documents.jsonl import BadLine, Row, read_lines
from verifier.documents.source import Source, contents

_JSONL = (".jsonl", ".jsonl.gz", ".ndjson")
_DELIMITED = (".csv", ".tsv")


@dataclass(frozen=True)
class Table:
    names: Sequence[str]  # the header's, in lower case, or the keys of the first JSON object
    keys: Sequence[str]  # for each required column, its key in a row's fields
    rows: Iterator[Row | BadLine]


def is_table(name: str) -> bool:
    return name.lower().endswith(_JSONL + _DELIMITED)


def is_delimited(name: str) -> bool:
    return name.lower().endswith(_DELIMITED)


def read_table(source: Source, required: Sequence[Sequence[str]]) -> Table:
    """Reads CSV or TSV if the file's name says so, and otherwise JSONL.

    `required` gives the names that each column may have, best first: `[["text", "essay"], ["label"]]`.
    A header that lacks one raises MissingColumn, which is an Unreadable. JSONL has no header, so the caller
    checks each row's fields. Cells are strings, and a blank `id` is left out. A missing file raises OSError.
    """
    if is_delimited(source.name):
        required = [[column_name(name) for name in choices] for choices in required]
        is_tsv = source.name.lower().endswith(".tsv")
        names, rows = read_delimited(decode(contents(source)), required, is_tsv)
    else:
        names, rows = _with_first_keys(read_lines(source))
    keys = [next((name for name in choices if name in names), choices[0]) for choices in required]
    return Table(names, keys, rows)


def _with_first_keys(rows: Iterator[Row | BadLine]) -> tuple[list[str], Iterator[Row | BadLine]]:
    opening: list[Row | BadLine] = []
    for row in rows:
        opening.append(row)
        if isinstance(row, Row):
            return list(row.fields), chain(opening, rows)
    return [], iter(opening)
