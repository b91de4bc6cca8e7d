"""What `check` returns."""

from dataclasses import asdict, dataclass, field
from math import tanh
from typing import Any, Literal

from verifier.verdicts.calibration import Band

Verdict = Literal["human", "machine", "undecided"]


def probability_of(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2


def shown_probability(probability: float) -> str:
    """Never 0% or 100%: no score is certainty."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


@dataclass(frozen=True)
class Parts:
    """What each signal adds to the log-odds that a machine wrote the text."""

    perplexity: float = 0.0
    kernel: float = 0.0
    prior: float = 0.0

    @property
    def log_odds(self) -> float:
        return self.perplexity + self.kernel + self.prior


@dataclass(frozen=True)
class Standard:
    """The thresholds, in log-odds, that texts of one band are held to."""

    band: Band = field(repr=False)
    machine_above: float
    human_below: float | None  # None where no miss rate was measured


@dataclass(frozen=True)
class Family:
    name: str
    reliability: float  # how often this name was right on held-out texts of known families


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    reason: str | None  # for an `undecided`
    parts: Parts
    perplexities: dict[str, float] = field(repr=False)  # under each author's model; low is close
    closest_family: Family | None  # only with `machine`, and only where it is reliable
    language: str | None  # None for a text too short to tell
    words: int
    false_alarm_rate: float
    miss_rate: float
    measured_on: str  # the writers that the false-alarm rate holds for
    standard: Standard | None  # None where the text could not be judged at all

    @property
    def probability(self) -> float:
        """That a machine wrote the text, at even prior odds."""
        return probability_of(self.parts.log_odds)

    def as_json(self) -> dict[str, Any]:
        has_miss_rate = self.standard is not None and self.standard.human_below is not None
        return {
            "verdict": self.verdict,
            "probability": self.probability,
            "reason": self.reason,
            "parts": asdict(self.parts),
            "closest_family": self.closest_family and asdict(self.closest_family),
            "language": self.language,
            "words": self.words,
            "false_alarm_rate": self.false_alarm_rate if self.standard else None,
            "miss_rate": self.miss_rate if has_miss_rate else None,
        }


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
