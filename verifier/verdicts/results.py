"""What `check` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from math import exp
from typing import TYPE_CHECKING, Any, Literal

from verifier.detectors.interface import Parts, Track
from verifier.text.skipped import Skipped
from verifier.verdicts.standards import Standard

if TYPE_CHECKING:
    from pandas import DataFrame

Verdict = Literal["human", "machine", "mixed", "undecided"]


def probability_of(log_odds: float) -> float:
    odds = exp(-abs(log_odds))  # never overflows, and keeps the order of the smallest probabilities
    return (odds if log_odds < 0 else 1) / (1 + odds)


def shown_probability(probability: float) -> str:
    """Never 0% or 100%: no score is certainty."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


@dataclass(frozen=True)
class Passage:
    """A range of the text as it was given, which reads as machine-written."""

    start: int
    end: int
    probability: float  # that a machine wrote a typical sentence of it


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    reason: str | None  # for an `undecided`
    parts: Parts | None  # None in a language with no measured rate, where the text is not scored
    perplexities: dict[str, float] = field(repr=False)  # under each author's model; low is close
    language: str | None  # None for a text too short to tell
    words: int
    false_alarm_rate: float
    miss_rate: float
    measured_on: str  # the writers that the false-alarm rate holds for
    standard: Standard | None = None  # None where the text could not be judged at all
    machine_share: float | None = None  # of the characters judged, those in `passages`
    passages: Sequence[Passage] = ()  # only with `machine` and `mixed`
    skipped: Sequence[Skipped] = ()  # ranges of the text as given that are not running prose
    notes: Sequence[str] = ()  # on what was left out
    closest_family: None = None  # no model names the generator reliably
    sentences: Sequence["Sentence"] = field(default=(), repr=False)  # none if it could not be judged
    normalised: str = field(default="", repr=False)
    surprise: Track = field(default_factory=Track, repr=False, compare=False)

    @property
    def tokens(self) -> list["Token"]:
        return tokens_of(self.normalised, self.surprise)

    @property
    def probability(self) -> float | None:
        """That a machine wrote the text, at even prior odds."""
        return probability_of(self.parts.log_odds) if self.parts else None

    def as_json(self) -> dict[str, Any]:
        has_miss_rate = self.standard is not None and self.standard.human_below is not None
        return {
            "verdict": self.verdict,
            "probability": self.probability,
            "reason": self.reason,
            "parts": self.parts and asdict(self.parts),
            "machine_share": self.machine_share,
            "passages": list(map(asdict, self.passages)),
            "skipped": list(map(asdict, self.skipped)),
            "notes": list(self.notes),
            "closest_family": self.closest_family,
            "language": self.language,
            "words": self.words,
            "false_alarm_rate": self.false_alarm_rate if self.standard else None,
            "miss_rate": self.miss_rate if has_miss_rate else None,
        }


def as_table(results: Iterable[Result]) -> "DataFrame":
    """A pandas table with a row for each result, and the keys of its JSON as columns."""
    from pandas import json_normalize

    return json_normalize([result.as_json() for result in results])


@dataclass(frozen=True)
class Sentence:
    """A range of the text as it was given. The ranges of a text's sentences cover it exactly."""

    start: int
    end: int
    probability: float  # that a machine wrote the passage around it


@dataclass(frozen=True)
class Token:
    text: str
    bits: float  # −log2 of the token's probability


def tokens_of(text: str, surprise: Track) -> list[Token]:
    """The tokens of a normalised text, which join up to it. Those that share a character are one."""
    tokens: list[Token] = []
    start = 0
    for end, bits in zip(surprise.ends.tolist(), surprise.values.tolist(), strict=True):
        if end > start or not tokens:
            tokens.append(Token(text[start:end], bits))
            start = end
        else:
            tokens[-1] = Token(tokens[-1].text, tokens[-1].bits + bits)
    return tokens
