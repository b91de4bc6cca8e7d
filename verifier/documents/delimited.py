"""CSV and TSV as spreadsheets and scripts write them: finds the header, the delimiter and the quoting."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from verifier import limits
from verifier.documents.document import Unreadable
from verifier.documents.fields import quote
from verifier.documents.jsonl import BadLine, Row

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
# In a file of one column, a comma is part of the text.
_NO_DELIMITER = "\0"
_DELIMITERS = _NO_DELIMITER + ",;\t|"
_RECORDS_SEARCHED = 30


class MissingColumn(Unreadable):
    """The header lacks a required column."""


@dataclass(frozen=True)
class _Record:
    first: int  # line
    last: int
    delimiter: str
    cells: list[str] | None  # None where a quote is misplaced

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells or ()]

    @property
    def width(self) -> int:
        """Without the empty cells that a spreadsheet pads a row with."""
        return max((index for index, cell in enumerate(self.cells or (), 1) if cell.strip()), default=0)


def column_name(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def read_delimited(
    content: str, required: Sequence[Sequence[str]], is_tsv: bool
) -> tuple[list[str], Iterator[Row | BadLine]]:
    """The header's names, and the rows below it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    header = _find_header(content, required)
    names = header.names
    needed = [next(name for name in choices if name in names) for choices in required]
    for name in needed:
        if names.count(name) > 1:
            raise Unreadable(f"two columns are named {quote(name)}; rename one")
    has_tabs = header.delimiter == "\t" or (is_tsv and header.delimiter == _NO_DELIMITER)
    is_quoted = not has_tabs or _misfits(content, header, True) <= _misfits(content, header, False)
    records = _records(content, header.delimiter, header.last, is_quoted)
    least = max((names.index(name) + 1 for name in needed), default=0)
    return names, (_row(record, names, least) for record in records if record.width or record.cells is None)


def _row(record: _Record, names: list[str], least_cells: int) -> Row | BadLine:
    if record.cells is None:
        cause = f"a quote is misplaced, and hides all up to line {record.last}; save the file again as CSV"
        return BadLine(record.first, cause)
    if len(record.cells) < least_cells or record.width > len(names):
        return BadLine(
            record.first, "the row's cells do not match the header's; put each text in double quotes"
        )
    fields = dict(zip(names, record.cells, strict=False))
    if own_id := fields.pop("id", "").strip():
        fields["id"] = own_id
    return Row(record.first, fields)


def _records(content: str, delimiter: str, skipped: int = 0, is_quoted: bool = True) -> Iterator[_Record]:
    lines = islice((line[0] for line in _LINE.finditer(content)), skipped, None)
    quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
    while True:
        first = skipped + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        yield _Record(first, skipped + reader.line_num, delimiter, cells)


def _misfits(content: str, header: _Record, is_quoted: bool) -> int:
    """How badly a reading fits. Spreadsheets quote TSV, while to most scripts a quote is just a character."""
    columns = len(header.names)
    swallowed_row = re.compile(rf"[\r\n][^\t\r\n]+(?:\t[^\t\r\n]*){{{columns - 1}}}(?:[\r\n]|\Z)")

    def is_misfit(record: _Record) -> bool:
        if record.cells is None or (record.width and len(record.cells) != columns):
            return True
        spans_lines = record.last > record.first and any("\t" in cell for cell in record.cells)
        return spans_lines and swallowed_row.search("\t".join(record.cells)) is not None

    return sum(map(is_misfit, _records(content, header.delimiter, header.last, is_quoted)))


def _find_header(content: str, required: Sequence[Sequence[str]]) -> _Record:
    """The columns' names settle both the header's line and the delimiter, also below a title."""
    readings = [list(islice(_records(content, each), _RECORDS_SEARCHED)) for each in _DELIMITERS]
    openings = [
        (record, [row for row in records[index + 1 :] if row.width])
        for records in readings
        for index, record in enumerate(records)
        if record.width and _may_be_header(record, records[:index])
    ]
    openings.sort(key=lambda opening: (opening[0].first, -len(opening[0].names)))
    # A row of one cell is a title if a wider table follows.
    tables = [record for record, below in openings if record.width > 1 and _heads(record, below)]
    named = [record for record, _ in openings if not _missing(record, required)]
    if named:
        wider = [record for record in named if named[0].width == 1 and record in tables]
        return (wider or named)[0]
    if not openings:
        raise Unreadable("the file has no rows; give one with a header and a text on each")
    likeliest = tables[0] if tables else openings[0][0]
    wanted = " or ".join(map(quote, _missing(likeliest, required)))
    found = ", ".join(quote(name) for name in likeliest.names[:20] if name)
    raise MissingColumn(f"no column is named {wanted} (the header has {found})")


def _missing(header: _Record, required: Sequence[Sequence[str]]) -> Sequence[str]:
    names = set(header.names)
    return next((choices for choices in required if names.isdisjoint(choices)), ())


def _may_be_header(record: _Record, above: list[_Record]) -> bool:
    """Whether all that is above it can be titles, and not a header with its data."""
    titles = [each for each in above if each.width or each.cells is None]
    if not titles or "id" in record.names:
        return True
    if record.names[0].isdigit():
        return False
    if record.width == 1:  # or else a line inside a cell that another delimiter's quotes enclose
        return all(title.width == 1 and '"' not in title.names[0] for title in titles)
    return not above[-1].width or all(title.width < record.width for title in titles)


def _heads(record: _Record, below: list[_Record]) -> bool:
    return 2 * sum(len(row.cells or ()) == len(record.names) for row in below) > len(below)
