"""Scores a file of cases chunk by chunk, so that memory stays flat and a stopped run loses little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from verifier.chunks import chunks
from verifier.documents.jsonl import at_line
from verifier.errors import VerifierError
from verifier.pan.answers import AnswerFile
from verifier.pan.cases import Case, Dataset
from verifier.pan.formats import ABSTAIN, PAIRS, Format
from verifier.progress import progress, say
from verifier.runtime.isolation import Failure, isolating


class Scorer(Protocol):
    """What predict needs of `verifier.api.Verifier`."""

    @property
    def fingerprint(self) -> str: ...
    @property
    def chunk_characters(self) -> int: ...
    @property
    def scores_single_texts(self) -> bool: ...
    def compare_all(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...
    def score(self, texts: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Tally:
    path: Path
    answers: int
    faults: int  # lines that were reported on stderr


def predict_file(source: Path, output_dir: Path, load: Callable[[], Scorer], resume: bool = False) -> Tally:
    """Write `output_dir/answers.jsonl`. The slow `load` is called only once both paths prove usable."""
    dataset = Dataset.open(source)
    output = AnswerFile(output_dir, dataset)
    scorer = load()
    if dataset.format != PAIRS and not scorer.scores_single_texts:
        raise VerifierError(
            f"{dataset.path} holds single texts, and this model scores only pairs; use another."
        )
    kept = output.start(scorer.fingerprint, resume)

    answers = faults = 0
    with progress("Scoring", dataset.size - kept) as advance:
        for chunk in chunks(dataset, lambda case: sum(map(len, case.texts)), scorer.chunk_characters):
            answerable = [(case.id, case.line) for case in chunk if case.id is not None]
            written = min(max(kept - answers, 0), len(answerable))
            causes = {case.line: case.fault for case in chunk if case.fault}
            if written < len(answerable):
                # A half-written chunk is scored whole: the same batches give the very same answers.
                scores, failures = score_cases(
                    scorer, dataset.format, [case for case in chunk if not case.fault]
                )
                causes |= failures
                output.append((case_id, scores.get(line, ABSTAIN)) for case_id, line in answerable[written:])
            for line, cause in sorted(causes.items()):
                say(at_line(dataset.path, line, cause))
            answers += len(answerable)
            faults += len(causes)
            advance(len(chunk) - written)
    return Tally(output.path, answers, faults)


def score_cases(scorer: Scorer, kind: Format, cases: list[Case]) -> tuple[dict[int, float], dict[int, str]]:
    """Return scores and causes of failure, by line."""
    scores, failures = {}, {}
    for case, found in zip(cases, isolating(partial(_probabilities, scorer, kind), cases), strict=True):
        if isinstance(found, Failure):
            failures[case.line] = f"the model failed on this case ({found.cause}), so it gets {ABSTAIN}"
        else:
            scores[case.line] = found
    return scores, failures


def _probabilities(scorer: Scorer, kind: Format, cases: Sequence[Case]) -> list[float]:
    if kind == PAIRS:
        scores = scorer.compare_all([(case.texts[0], case.texts[1]) for case in cases])
    else:
        scores = scorer.score([case.texts[0] for case in cases])
    if not all(0 <= score <= 1 for score in scores):
        raise ValueError("the score is not a probability")
    return [float(score) for score in scores]
