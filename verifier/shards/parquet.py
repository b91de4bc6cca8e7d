"""Reads the ids and texts of a Parquet file, in the form that the JSONL reader gives."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from verifier.documents.fields import quote
from verifier.documents.jsonl import BadLine, Row
from verifier.errors import VerifierError

_MAGIC = b"PAR1"
_BATCH_ROWS = 64
_BUFFER_BYTES = 2**20
_STRINGS = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_COLUMNS = {
    "id": ("strings or numbers", (*_STRINGS, pa.types.is_integer, pa.types.is_floating)),
    "text": ("strings", _STRINGS),
}
_DAMAGE = (pa.ArrowException, OSError, UnicodeDecodeError)


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def count_rows(path: Path) -> int:
    """Reads the footer alone, and refuses a file without usable columns."""
    try:
        with _open(path) as file:
            if file.metadata.num_rows:  # with no rows, a writer has nothing to infer the columns from
                _require_columns(path, file.schema_arrow)
            return int(file.metadata.num_rows)
    except _DAMAGE as error:
        raise VerifierError(f"{path} is damaged or cut short; copy the Parquet file again.") from error


def read_rows(path: Path) -> Iterator[Row | BadLine]:
    """Rows count from 1."""
    number = 1
    try:
        with _open(path) as file:
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH_ROWS, [group], list(_COLUMNS), use_threads=False):
                    for case_id, text in zip(batch["id"], batch["text"], strict=True):
                        yield _row(number, case_id, text)
                        number += 1
    except _DAMAGE as error:
        raise VerifierError(
            f"{path}, row {number}: the Parquet data is damaged from here on; "
            "copy the file again, and add --resume."
        ) from error


def _open(path: Path) -> pq.ParquetFile:
    # Unbuffered or pre-buffered, a whole row group would be held in memory.
    return pq.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True)


def _require_columns(path: Path, schema: pa.Schema) -> None:
    for name, (wanted, tests) in _COLUMNS.items():
        if schema.names.count(name) != 1:
            raise VerifierError(
                f'{path} needs one column "{name}" (it has {quote(schema.names)}); add or rename it.'
            )
        kind = schema.field(name).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if not any(test(kind) for test in tests):
            raise VerifierError(f'{path}: the column "{name}" is of type {kind}; make it {wanted}.')


def _row(number: int, case_id: pa.Scalar, text: pa.Scalar) -> Row | BadLine:
    fields = {}
    try:
        fields["id"] = case_id.as_py()
        return Row(number, fields | {"text": text.as_py()})
    except UnicodeDecodeError:
        opening = json.dumps(fields | {"text": ""}).encode()  # a whole id is still answered
        return BadLine(number, "the id or the text is not UTF-8; write it as UTF-8", opening)
