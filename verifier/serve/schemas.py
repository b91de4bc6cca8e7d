"""The bodies of the API's requests and answers, from which its OpenAPI description is made."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from verifier.detectors.interface import Parts
from verifier.documents.fields import CaseId, length_fault
from verifier.text.skipped import Skipped
from verifier.verdicts.calibration import Calibration
from verifier.verdicts.results import Passage, Verdict

# Of one request, whose answers are held in memory together.
MAX_DOCUMENTS = 50_000


def _within_limit(text: str) -> str:
    if cause := length_fault(len(text)):
        raise ValueError(cause)
    return text


Text = Annotated[str, AfterValidator(_within_limit)]
Texts = Annotated[
    list[Text], Field(description="The texts, as they are.", max_length=MAX_DOCUMENTS, fail_fast=True)
]


class CheckOptions(BaseModel, extra="forbid"):
    """Each defaults to what the server was started with."""

    false_alarm_rate: float | None = Field(
        None, description="The most of human texts to call machine or mixed; 0.01 is 1%."
    )
    miss_rate: float | None = Field(None, description="The most of machine texts to call human.")
    calibration: Calibration | None = Field(
        None, description="The contents of a file that verifier calibrate wrote."
    )


class CheckRequest(CheckOptions):
    texts: Texts


class FileOptions(CheckOptions):
    text_column: str = Field("text", description="The CSV column or JSONL key with the texts.")


class ScoreRequest(BaseModel, extra="forbid"):
    texts: Texts


class CompareRequest(BaseModel, extra="forbid"):
    pairs: list[tuple[Text, Text]] = Field(
        description="Each is a list of two texts.", max_length=MAX_DOCUMENTS, fail_fast=True
    )


class Checked(BaseModel, extra="allow"):
    """A line of verifier check --json."""

    id: CaseId
    verdict: Verdict
    probability: float | None
    reason: str | None
    parts: Parts | None
    machine_share: float | None
    passages: list[Passage]
    skipped: list[Skipped]
    notes: list[str]
    closest_family: None
    language: str | None
    words: int
    false_alarm_rate: float | None
    miss_rate: float | None
    source: str


class CheckAnswer(BaseModel):
    results: list[Checked] = Field(description="In order, each as a line of verifier check --json.")


class Unread(BaseModel):
    source: str
    cause: str


class FilesAnswer(CheckAnswer):
    unreadable: list[Unread] = Field(description="The source and the cause of each document left out.")


class Scored(BaseModel):
    id: int
    score: float


class ScoreAnswer(BaseModel):
    results: list[Scored] = Field(description="In order; score is the probability of a machine author.")


class Compared(BaseModel):
    id: int
    is_human: float


class CompareAnswer(BaseModel):
    results: list[Compared] = Field(
        description="In order; is_human is the probability that the second text is the human one."
    )


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and the remedy.")
