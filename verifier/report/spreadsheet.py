"""A flat row for each document, as CSV that Excel opens."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path

from verifier.report.entries import Row

_ENCODING = "utf-8-sig"  # without the byte-order mark, Excel reads a legacy code page
# Where semicolons separate cells, as in much of Europe, a cell can also start in the middle of ours.
_FORMULA_START = re.compile(r'(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])')


def spreadsheet(rows: Iterable[Row]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(column.name for column in fields(Row))
    writer.writerows(map(_cell, astuple(row)) for row in rows)
    return table.getvalue().encode(_ENCODING, errors="replace")


def is_spreadsheet(path: Path) -> bool:
    """One to which someone has added a column of their own is no longer ours."""
    header = spreadsheet([])
    with path.open("rb") as file:
        return file.read(len(header)) == header


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", value)
    return f"{value:.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else value
