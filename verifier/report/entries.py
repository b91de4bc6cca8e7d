"""Checks documents, for the command line and the server alike, and holds what is shown of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal

from verifier.documents.document import Document, Fault
from verifier.documents.fields import CaseId
from verifier.runtime.isolation import CONTROL_TEXT, Failure, isolating
from verifier.verdicts.calibration import Calibration
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE
from verifier.verdicts.results import Result, Verdict

if TYPE_CHECKING:
    from verifier.api import Verifier

RELEASE = version("verifier")
_FINGERPRINT_DIGITS = 12
_CONTROL = Document("control", CONTROL_TEXT, "control")


@dataclass(frozen=True)
class Entry:
    name: CaseId
    text: str
    result: Result
    fingerprint: str | None = None  # the model's
    source: str | None = None  # the file, and the line where it holds many documents
    sha256: str | None = None  # of the file
    checked: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @property
    def model(self) -> str:
        fingerprint = f", fingerprint {self.fingerprint[:_FINGERPRINT_DIGITS]}" if self.fingerprint else ""
        return f"verifier {RELEASE}{fingerprint}"

    def as_json(self) -> dict[str, Any]:
        return {"id": self.name, **self.result.as_json(), "source": self.source}


def explain(verifier: "Verifier", name: str, text: str, result: Result) -> Entry:
    """A result holds all that the page shows, so the text is not read again."""
    return Entry(name, text, result, verifier.fingerprint)


@dataclass(frozen=True)
class Checker:
    """A model with the options of `check`."""

    verifier: "Verifier"
    false_alarm_rate: float = FALSE_ALARM_RATE
    miss_rate: float = MISS_RATE
    calibration: Calibration | None = None

    def require_usable(self) -> None:
        """Refuses a rate, a calibration or a model that gives no verdicts."""
        self._results([])

    def warm_up(self) -> None:
        """Loads what a first document would wait for."""
        self([_CONTROL])

    def __call__(self, found: Sequence[Document | Fault]) -> list[Entry | Fault]:
        """In order. A document that the model fails on becomes a fault; a fault of the machine is raised."""
        documents = [each for each in found if isinstance(each, Document)]
        results = iter(isolating(self._results, documents, _CONTROL))
        return [self._entry(each, next(results)) if isinstance(each, Document) else each for each in found]

    def _results(self, documents: Sequence[Document]) -> list[Result]:
        return self.verifier.check_all(
            documents,
            false_alarm_rate=self.false_alarm_rate,
            miss_rate=self.miss_rate,
            calibration=self.calibration,
        )

    def _entry(self, document: Document, result: Result | Failure) -> Entry | Fault:
        if isinstance(result, Failure):
            return Fault(document.place, f"the model failed on this document ({result.cause})")
        fingerprint = self.verifier.fingerprint
        return Entry(document.id, document.text, result, fingerprint, document.place, document.sha256)


def characters(found: Document | Fault) -> int:
    return len(found.text) if isinstance(found, Document) else 0


@dataclass(frozen=True)
class Row:
    """A line of the spreadsheet, whose columns these are, and of an index. It holds none of the text."""

    document: str
    verdict: Verdict | Literal["unreadable"]
    probability: float | None = None
    machine_share: float | None = None
    passages: int | None = None
    words: int | None = None
    language: str | None = None
    reason: str | None = None
    notes: str | None = None
    false_alarm_rate: float | None = None
    miss_rate: float | None = None
    source: str | None = None
    sha256: str | None = None
    model: str | None = None
    checked: str | None = None

    @classmethod
    def of(cls, outcome: Entry | Fault) -> "Row":
        if isinstance(outcome, Fault):
            return cls(outcome.place, "unreadable", reason=outcome.cause, source=outcome.place)
        result = outcome.result
        standard = result.standard
        return cls(
            str(outcome.name),
            result.verdict,
            # Beside a text that could not be judged, a high figure would read as an accusation.
            probability=result.probability if standard else None,
            machine_share=result.machine_share,
            passages=len(result.passages) if standard else None,
            words=result.words,
            language=result.language,
            reason=result.reason,
            notes="; ".join(result.notes) or None,
            false_alarm_rate=result.false_alarm_rate if standard else None,
            miss_rate=result.miss_rate if standard and standard.human_below is not None else None,
            source=outcome.source,
            sha256=outcome.sha256,
            model=outcome.model,
            checked=outcome.checked.isoformat(timespec="seconds"),
        )
