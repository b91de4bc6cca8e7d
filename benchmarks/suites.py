"""A suite of pairs: a folder NAME with dataset.jsonl, beside NAME-truth.jsonl."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from verifier import Verifier
from verifier.documents.jsonl import read_records
from verifier.pan.cases import Case, Dataset
from verifier.pan.metrics import pan_metrics
from verifier.pan.truth import Truth, read_truth


def read_suite(folder: Path) -> tuple[list[Case], Truth]:
    return list(Dataset.open(folder)), read_truth(folder.with_name(f"{folder.name}-truth.jsonl"))


def suites_in(folder: Path) -> list[Path]:
    return sorted(file.parent for file in folder.glob("pairs/*/dataset.jsonl"))


def read_labelled_pairs(suite: Path) -> list[tuple[str, str, str]]:
    """The human text, the machine one, and its generator."""
    cases, truth = read_suite(suite)
    return [(*case.texts[:: -1 if truth.labels[case.id] else 1], truth.generators[case.id]) for case in cases]


def read_humans(folder: Path) -> dict[str, list[str]]:
    """By group of writers."""
    groups = defaultdict(list)
    for row in read_records(folder / "humans.jsonl"):
        groups[row.fields["genre"]].append(row.fields["text"])
    return groups


def pan_mean(verifier: Verifier, suite: Path, change: Callable[[str], str] = str) -> float:
    cases, truth = read_suite(suite)
    answers = verifier.compare_all([tuple(map(change, case.texts)) for case in cases])
    return pan_metrics([truth.labels[case.id] for case in cases], answers)["mean"]
