"""What one worker does with one part."""

from dataclasses import dataclass

from verifier.documents.fields import CaseId
from verifier.errors import VerifierError
from verifier.pan.formats import ABSTAIN, SINGLES
from verifier.pan.predict import Scorer, score_cases
from verifier.shards.inputs import Part


@dataclass(frozen=True)
class ScoredPart:
    number: int
    rows: int
    model: str  # its fingerprint
    answers: list[tuple[CaseId, float]]
    faults: list[str]


def score_part(part: Part, scorer: Scorer) -> ScoredPart:
    if not scorer.scores_single_texts:
        raise VerifierError("Shards hold single texts, and this model scores only pairs; use another.")
    scores, failures = score_cases(scorer, SINGLES, [case for case in part.cases if not case.fault])
    causes = {case.line: case.fault for case in part.cases if case.fault} | failures
    return ScoredPart(
        part.number,
        len(part.cases),
        scorer.fingerprint,
        [(case.id, scores.get(case.line, ABSTAIN)) for case in part.cases if case.id is not None],
        [part.shard.at_row(row, cause) for row, cause in sorted(causes.items())],
    )
