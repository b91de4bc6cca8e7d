"""Scores a file of cases chunk by chunk, so that memory stays flat and a stopped run loses little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from verifier.answers import AnswerFile
from verifier.cases import Case, Dataset
from verifier.chunks import chunks
from verifier.errors import VerifierError
from verifier.formats import ABSTAIN, PAIRS, Format
from verifier.jsonl import at_line
from verifier.progress import progress, report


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
class Outcome:
    path: Path
    answers: int
    faults: int  # lines that were reported on stderr


def predict_file(source: Path, output_dir: Path, load: Callable[[], Scorer], resume: bool = False) -> Outcome:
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
                report(at_line(dataset.path, line, cause))
            answers += len(answerable)
            faults += len(causes)
            advance(len(chunk) - written)
    return Outcome(output.path, answers, faults)


def score_cases(scorer: Scorer, kind: Format, cases: list[Case]) -> tuple[dict[int, float], dict[int, str]]:
    """Return scores and causes of failure, by line. A failing batch is halved until the culprit is alone."""
    if not cases:
        return {}, {}
    try:
        return dict(zip((case.line for case in cases), _probabilities(scorer, kind, cases), strict=True)), {}
    except VerifierError:
        raise  # a base model is missing or damaged, which is no fault of these cases
    except Exception as error:
        if len(cases) == 1:
            cause = f"the model failed on this case ({type(error).__name__}: {error}), so it gets {ABSTAIN}"
            return {}, {cases[0].line: cause}
    # Outside the handler, whose traceback would hold on to the failed batch's memory.
    middle = len(cases) // 2
    scores, failures = score_cases(scorer, kind, cases[:middle])
    more_scores, more_failures = score_cases(scorer, kind, cases[middle:])
    return scores | more_scores, failures | more_failures


def _probabilities(scorer: Scorer, kind: Format, cases: list[Case]) -> list[float]:
    if kind == PAIRS:
        scores = scorer.compare_all([(case.texts[0], case.texts[1]) for case in cases])
    else:
        scores = scorer.score([case.texts[0] for case in cases])
    if not all(0 <= score <= 1 for score in scores):
        raise ValueError("the score is not a probability")
    return [float(score) for score in scores]
