"""A suite of pairs: a folder NAME with dataset.jsonl, beside NAME-truth.jsonl."""

from pathlib import Path

from verifier.cases import Case, Dataset
from verifier.truth import Truth, read_truth


def read_suite(folder: Path) -> tuple[list[Case], Truth]:
    return list(Dataset.open(folder)), read_truth(folder.with_name(f"{folder.name}-truth.jsonl"))
