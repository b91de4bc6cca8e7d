"""Reads PAN's truth files and answer files, which share a form: an id and one number a line."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.documents.fields import CaseId, id_fault, missing_key, quote
from verifier.documents.jsonl import Row, at_line, read_records
from verifier.errors import VerifierError
from verifier.pan.formats import ABSTAIN, FORMATS, PAIRS, SINGLES, Format


@dataclass(frozen=True)
class Truth:
    format: Format
    labels: dict[CaseId, int]  # 1 where text2 is the human one, or where a single text is machine-written
    generators: dict[CaseId, str]  # for the cases that name one


def read_truth(path: Path) -> Truth:
    kind = None
    labels: dict[CaseId, int] = {}
    generators: dict[CaseId, str] = {}
    for record in read_records(path):
        fields = record.fields
        kind = kind or next((each for each in FORMATS if each.answer_key in fields), None)
        if kind is None:
            cause = f'a truth line needs "is_human" or "label", and this one has {quote(list(fields))}'
            raise VerifierError(at_line(path, record.number, cause))
        label = _value(path, record, kind, labels)
        if label not in (0, 1):
            cause = f'"{kind.answer_key}" is {label}, not 0 or 1; give the answers first and the truth second'
            raise VerifierError(at_line(path, record.number, cause))
        labels[fields["id"]] = int(label)
        if generator := _generator(fields, kind):
            generators[fields["id"]] = generator
    if kind is None:
        raise VerifierError(f"{path} is empty; give a truth file with one case a line.")
    return Truth(kind, labels, generators)


def read_answers(path: Path, truth: Truth) -> dict[CaseId, float]:
    answers: dict[CaseId, float] = {}
    for record in read_records(path):
        is_verdict = truth.format == SINGLES and {"verdict", "probability"} <= record.fields.keys()
        score = _value(path, _as_answer(record) if is_verdict else record, truth.format, answers)
        case_id = record.fields["id"]
        if case_id not in truth.labels:
            cause = f"the id {quote(case_id)} is not in the truth file; give the truth for these cases"
            raise VerifierError(at_line(path, record.number, cause))
        answers[case_id] = score
    return answers


def _as_answer(record: Row) -> Row:
    """A line of `check --json`. A text that was not scored is an abstention."""
    probability = record.fields["probability"]
    answer = {SINGLES.answer_key: ABSTAIN if probability is None else probability}
    return Row(record.number, record.fields | answer)


def _value(path: Path, record: Row, kind: Format, taken: Mapping[CaseId, float]) -> float:
    key = kind.answer_key
    value = record.fields.get(key)
    if fault := id_fault(record.fields, taken):
        cause = fault
    elif key not in record.fields:
        cause = missing_key(key, record.fields)
    elif value in ([True, False], [False, True]):
        return float(value[1])
    elif isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1:
        return float(value)
    else:
        cause = f'"{key}" is {quote(value)}; make it a number from 0 to 1'
    raise VerifierError(at_line(path, record.number, cause))


def _generator(fields: Mapping[str, Any], kind: Format) -> str:
    if kind == PAIRS:
        return str(fields.get("source_id") or "").partition("/")[0]
    return str(fields.get("model") or "") if fields["label"] else ""
