"""Scores a file of cases part by part, so that memory stays flat and a stopped run loses little."""

import platform
from collections.abc import Callable
from pathlib import Path

from verifier.errors import VerifierError
from verifier.pan.answers import ANSWERS, AnswerFile, Kept, claimed
from verifier.pan.cases import Dataset, answered_ids
from verifier.pan.parts import Scorer, Tally, maker_of, read_parts, score_part, write_parts

_NOTE = ".verifier-run"


def predict_file(
    source: Path,
    output_dir: Path,
    load: Callable[[], Scorer],
    resume: bool = False,
    instruction_set: Callable[[str], str] = lambda device: platform.machine(),
) -> Tally:
    """Write `output_dir/answers.jsonl`. The slow `load` is called only once both paths prove usable."""
    dataset = Dataset.open(source)
    _require_sole_jsonl(output_dir / ANSWERS, dataset)
    with claimed(output_dir):
        output = AnswerFile(output_dir / ANSWERS, dataset.format.answer_key, output_dir / _NOTE)
        inputs = {"input": dataset.digest()}
        if output.has_answers and output.noted.get("input") != inputs["input"]:
            raise VerifierError(
                f"{output.path} holds answers from another input; delete the file, or choose another folder."
            )
        kept = _kept(output, dataset) if resume and output.has_answers else Kept()
        scorer = load()
        maker = maker_of(scorer, instruction_set)
        if not output.has_answers:  # nothing can be lost, so a full disk may as well show before any scoring
            output.start(inputs, maker, kept)
        parts = read_parts([dataset], scorer.chunk_characters, kept)
        scored = (score_part(part, scorer, maker) for part in parts)
        return write_parts(output, inputs, kept, scored, dataset.size)


def _require_sole_jsonl(answers: Path, dataset: Dataset) -> None:
    """PAN's rule for the output folder."""
    if answers.exists() and answers.samefile(dataset.path):
        raise VerifierError(f"{answers} is the input; choose another output folder.")
    for other in answers.parent.glob("[!.]*.jsonl"):
        if other != answers:
            raise VerifierError(
                f"{answers.parent} holds {other.name}, and {ANSWERS} must be its only JSONL file; "
                "choose another output folder."
            )


def _kept(output: AnswerFile, dataset: Dataset) -> Kept:
    kept, surplus = output.follow(answered_ids([dataset]))
    if surplus:
        raise output.out_of_step(kept.count + 1)
    return kept
