"""The steps that predict and score-shards share: cut the cases into parts, score each, write the answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from verifier.chunks import chunks
from verifier.documents.fields import CaseId
from verifier.errors import VerifierError
from verifier.pan.answers import AnswerFile, Kept, Maker
from verifier.pan.cases import Case, Dataset
from verifier.pan.formats import ABSTAIN, PAIRS, Format
from verifier.progress import progress, say
from verifier.runtime.isolation import CONTROL_TEXT, Failure, MachineFault, isolating


class Placement(Protocol):
    @property
    def device(self) -> str: ...
    @property
    def precision(self) -> str: ...


class Scorer(Protocol):
    """What scoring a file needs of `verifier.api.Verifier`."""

    @property
    def fingerprint(self) -> str: ...
    @property
    def hardware(self) -> Placement: ...
    @property
    def chunk_characters(self) -> int: ...
    @property
    def scores_single_texts(self) -> bool: ...
    def compare_all(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...
    def score(self, texts: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Part:
    number: int  # from 0, through all files
    dataset: Dataset
    rows: int
    kept: int  # of its answers, that are already written
    to_score: list[Case]
    due: list[CaseId]  # the ids of the other answers
    faults: dict[int, str]  # by line


@dataclass(frozen=True)
class ScoredPart:
    number: int
    rows: int
    kept: int
    maker: Maker
    answers: list[tuple[CaseId, float]]
    mended: dict[CaseId, float]  # for kept abstentions
    faults: list[str]


@dataclass(frozen=True)
class Tally:
    path: Path
    answers: int
    faults: int  # lines that were reported on stderr


def maker_of(scorer: Scorer, instruction_set: Callable[[str], str]) -> Maker:
    device, precision = scorer.hardware.device, scorer.hardware.precision
    return Maker(scorer.fingerprint, f"{precision} on {device} ({instruction_set(device)})")


def read_parts(datasets: Sequence[Dataset], characters: int, kept: Kept) -> Iterator[Part]:
    """The same parts on every call. An id belongs to its first line in all of the files."""
    taken: set[CaseId] = set()
    number, left = 0, kept.count
    for dataset in datasets:
        for chunk in chunks(dataset.cases(taken), lambda case: sum(map(len, case.texts)), characters):
            ids = [case.id for case in chunk if case.id is not None]
            written = min(left, len(ids))
            # A half-written part is scored whole: the same batches give the very same answers.
            to_score = [
                case
                for case in chunk
                if not case.fault and (written < len(ids) or case.id in kept.abstentions)
            ]
            faults = {case.line: case.fault for case in chunk if case.fault}
            yield Part(number, dataset, len(chunk), written, to_score, ids[written:], faults)
            number, left = number + 1, left - written


def score_part(part: Part, scorer: Scorer, maker: Maker) -> ScoredPart:
    dataset = part.dataset
    if dataset.format != PAIRS and not scorer.scores_single_texts:
        raise VerifierError(
            f"{dataset.path} holds single texts, and this model scores only pairs; use another."
        )
    control = Case(0, None, (CONTROL_TEXT,) * len(dataset.format.text_keys))
    try:
        results = isolating(partial(_probabilities, scorer, dataset.format), part.to_score, control)
    except MachineFault as fault:
        line = next(case.line for case in part.to_score if case is fault.item)
        cause = f"this machine cannot run the model ({fault.cause}); mend that and run again with --resume"
        raise VerifierError(dataset.at(line, cause)) from fault

    scores, causes = {}, dict(part.faults)
    for case, result in zip(part.to_score, results, strict=True):
        if isinstance(result, Failure):
            causes[case.line] = f"the model failed on this case ({result.cause}), so it gets {ABSTAIN}"
        elif case.id is not None and result != ABSTAIN:
            scores[case.id] = result
    answers = [(case_id, scores.pop(case_id, ABSTAIN)) for case_id in part.due]
    faults = [dataset.at(line, cause) for line, cause in sorted(causes.items())]
    return ScoredPart(part.number, part.rows, part.kept, maker, answers, scores, faults)


def write_parts(
    output: AnswerFile, inputs: Mapping[str, str], kept: Kept, parts: Iterable[ScoredPart], rows: int
) -> Tally:
    """Earlier answers stay untouched until the first part is scored."""
    answers = faults = 0
    mended: dict[CaseId, float] = {}
    try:
        with progress("Scoring", rows - kept.count) as advance:
            for part in parts:
                if part.number == 0:
                    if kept.count:
                        output.require_maker(part.maker)
                    output.start(inputs, part.maker, kept)
                output.append(part.answers)
                mended |= {key: score for key, score in part.mended.items() if key in kept.abstentions}
                for fault in part.faults:
                    say(fault)
                answers += part.kept + len(part.answers)
                faults += len(part.faults)
                advance(part.rows - part.kept)
    finally:
        if mended:  # all at once, since it takes writing the whole file again
            output.mend(mended)
    return Tally(output.path, answers, faults)


def _probabilities(scorer: Scorer, kind: Format, cases: Sequence[Case]) -> list[float]:
    if kind == PAIRS:
        scores = scorer.compare_all([(case.texts[0], case.texts[1]) for case in cases])
    else:
        scores = scorer.score([case.texts[0] for case in cases])
    if not all(0 <= score <= 1 for score in scores):
        raise ValueError("the score is not a probability")
    return [float(score) for score in scores]
