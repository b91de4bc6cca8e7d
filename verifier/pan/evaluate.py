"""Measures a file of answers against the truth, and reports as PAN's evaluators do."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from verifier.documents.fields import CaseId
from verifier.errors import VerifierError
from verifier.outputs import replacing, require_replaceable
from verifier.pan.answers import ANSWERS
from verifier.pan.formats import ABSTAIN, PAIRS
from verifier.pan.metrics import pan_metrics
from verifier.pan.truth import Truth, read_answers, read_truth
from verifier.progress import say

Figures = dict[str, float | None]
_JSON, _PROTOTEXT = "evaluation.json", "evaluation.prototext"
_OPENINGS = {_JSON: '{\n    "roc-auc": ', _PROTOTEXT: 'measure{\n  key: "'}


def evaluate_files(
    answers_path: Path, truth_path: Path, out: Path | None = None, by_generator: bool = False
) -> dict[str, Any]:
    """Return PAN's six figures, and with `by_generator` a seventh key that holds each generator's six."""
    answers_path = answers_path / ANSWERS if answers_path.is_dir() else answers_path
    if out:
        require_figures_folder(out, [answers_path, truth_path])
    truth = read_truth(truth_path)
    answers = read_answers(answers_path, truth)
    if missing := len(truth.labels) - len(answers):
        say(f"Cases with no answer, counted as {ABSTAIN}: {missing:,} of {len(truth.labels):,}.")

    overall = _figures(list(truth.labels), truth, answers)
    result: dict[str, Any] = dict(overall)
    if by_generator:
        if not truth.generators:
            raise VerifierError(
                f'{truth_path} names no generator; give pairs a "source_id" and machine texts a "model".'
            )
        result["generators"] = {name: _figures(ids, truth, answers) for name, ids in _groups(truth).items()}
    if out:
        write_figures(out, result)
    return result


def require_figures_folder(out: Path, reads: Sequence[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise VerifierError(f"{out} is not a folder; give --out a folder, new or old.")
    for name, opening in _OPENINGS.items():
        require_replaceable(out / name, reads, partial(_opens_with, opening))


def write_figures(out: Path, result: Mapping[str, Any]) -> None:
    """`result` begins with the figures, and its further keys go to the JSON file alone."""
    out.mkdir(parents=True, exist_ok=True)
    for name, text in ((_JSON, json.dumps(result, indent=4) + "\n"), (_PROTOTEXT, _prototext(result))):
        with replacing(out / name) as unfinished:
            unfinished.write_text(text, encoding="utf-8")


def _opens_with(opening: str, path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(opening)) == opening


def _figures(ids: Sequence[CaseId], truth: Truth, answers: Mapping[CaseId, float]) -> Figures:
    metrics = pan_metrics([truth.labels[each] for each in ids], [answers.get(each, ABSTAIN) for each in ids])
    return {name: None if math.isnan(value) else round(value, 3) for name, value in metrics.items()}


def _groups(truth: Truth) -> dict[str, list[CaseId]]:
    """Each generator's cases. Single texts are all of one class, so every group also gets the human ones."""
    humans = [] if truth.format == PAIRS else [each for each, label in truth.labels.items() if not label]
    groups: dict[str, list[CaseId]] = defaultdict(humans.copy)
    for case_id, generator in truth.generators.items():
        groups[generator].append(case_id)
    return dict(sorted(groups.items()))


def _prototext(figures: Mapping[str, Any]) -> str:
    """TIRA's form, with its title-cased keys ("Roc-Auc")."""
    return "".join(
        f'measure{{\n  key: "{name.title()}"\n  value: "{value}"\n}}\n'
        for name, value in figures.items()
        if isinstance(value, float)
    )
