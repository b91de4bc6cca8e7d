"""Finds and checks the shards, and cuts them into the parts that workers score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.chunks import chunks
from verifier.documents.fields import CaseId
from verifier.documents.jsonl import at_line, read_lines
from verifier.errors import VerifierError
from verifier.pan.cases import Case, Dataset, read_cases
from verifier.pan.formats import SINGLES
from verifier.shards import parquet


@dataclass(frozen=True)
class Shard:
    path: Path
    is_parquet: bool
    rows: int

    @classmethod
    def open(cls, path: Path) -> "Shard":
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise VerifierError(f"{path} {problem}; give JSONL or Parquet files, or folders of them.")
        if parquet.is_parquet(path):
            return cls(path, True, parquet.count_rows(path))
        if next(read_lines(path), None) is None:  # a filter often leaves some shards empty
            return cls(path, False, 0)
        dataset = Dataset.open(path)
        if dataset.format != SINGLES:
            raise VerifierError(f"{path} holds pairs; score it with verifier predict.")
        return cls(path, False, dataset.size)

    def cases(self, taken: set[CaseId]) -> Iterator[Case]:
        """Adds each new id to `taken`, which all shards share."""
        rows, read = 0, parquet.read_rows if self.is_parquet else read_lines
        for case in read_cases(read(self.path), SINGLES, taken):
            rows += 1
            yield case
        if rows != self.rows:
            raise VerifierError(f"{self.path} changed during the run; run again once it is complete.")

    def at_row(self, number: int, cause: str) -> str:
        return (
            f"{self.path}, row {number}: {cause}." if self.is_parquet else at_line(self.path, number, cause)
        )


@dataclass(frozen=True)
class Part:
    number: int  # from 0, through all shards
    shard: Shard
    cases: list[Case]


def open_shards(sources: Sequence[Path]) -> list[Shard]:
    """A file that is named twice is read once. Paths become absolute, for Ray's other processes."""
    paths = {path.resolve(): path for source in sources for path in _files(source.absolute())}
    shards = [Shard.open(path) for path in paths.values()]
    if not any(shard.rows for shard in shards):
        raise VerifierError("The input holds no documents; give JSONL or Parquet files with id and text.")
    return shards


def read_parts(shards: Sequence[Shard], characters: int) -> Iterator[Part]:
    """The same parts on every call, which lets Ray repeat a reader that died."""
    taken: set[CaseId] = set()
    number = 0
    for shard in shards:
        for cases in chunks(shard.cases(taken), lambda case: sum(map(len, case.texts)), characters):
            yield Part(number, shard, cases)
            number += 1


def _files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
        return
    for child in sorted(source.iterdir()):
        if not child.name.startswith((".", "_")):  # checksums, and markers such as Spark's _SUCCESS
            yield from _files(child)
