"""All columns of a Parquet file, in the form that the JSONL reader gives."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from verifier.documents.document import Unreadable
from verifier.documents.jsonl import Row

_BATCH_ROWS = 256


def parquet_rows(path: Path) -> Iterator[Row]:
    """Rows count from 1."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError as error:
        raise Unreadable("Parquet needs pyarrow; run pip install pyarrow, or save the file as CSV") from error
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            classes = _class_names(file.schema_arrow.metadata or {})
            records = (record for batch in file.iter_batches(_BATCH_ROWS) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                fields = json.loads(json.dumps(record, default=_as_text))
                named = {key: names.get(fields.get(key)) for key, names in classes.items()}
                yield Row(number, fields | named)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise Unreadable("this is not Parquet, or it is damaged; copy the file again") from error


def _class_names(metadata: Mapping[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a ClassLabel as its place in a list of names, so 0 may well be "ai"."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        key: dict(enumerate(feature["names"]))
        for key, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
