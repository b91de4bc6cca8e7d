"""Finds and checks the shards."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from verifier.errors import VerifierError
from verifier.pan.cases import Dataset, read_rows, require_file
from verifier.pan.formats import SINGLES
from verifier.shards import parquet


def open_shards(sources: Sequence[Path], outputs: Container[Path] = ()) -> list[Dataset]:
    """Those that are not empty, as a filter often leaves some. A file that is named twice is read once.

    `outputs` are resolved paths that a folder may hold without their being shards.
    """
    paths = {path.resolve(): path for source in sources for path in _files(source, outputs)}
    shards = [shard for path in paths.values() if (shard := _open(path.absolute()))]  # for Ray's processes
    if not shards:
        raise VerifierError("The input holds no documents; give JSONL or Parquet files with id and text.")
    return shards


def _open(path: Path) -> Dataset | None:
    if parquet.is_parquet(path):
        rows = parquet.count_rows(path)
        return Dataset(path, SINGLES, rows, parquet.read_rows, "row") if rows else None
    if not path.stat().st_size or next(read_rows(path), None) is None:
        return None
    dataset = Dataset.open(path)
    if dataset.format != SINGLES:
        raise VerifierError(f"{path} holds pairs; score it with verifier predict.")
    return dataset


def _files(source: Path, outputs: Container[Path]) -> Iterator[Path]:
    if not source.is_dir():
        require_file(source, "give JSONL or Parquet files, or folders of them")
        yield source
        return
    for child in sorted(source.iterdir()):
        is_marker = child.name.startswith((".", "_"))  # checksums, and the like of Spark's _SUCCESS
        if not is_marker and child.resolve() not in outputs:
            yield from _files(child, outputs)
