"""The geometry of the page's charts, in per cent of their width and height."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

from verifier.verdicts.results import Sentence
from verifier.verdicts.standards import Standard

BINS = 36
SAMPLES_ALONG = 120


@dataclass(frozen=True)
class Crowd:
    """The calibration texts of one class."""

    heights: list[float]  # of each bin
    size: int
    below: int  # how many score lower than the text


@dataclass(frozen=True)
class Placement:
    human: Crowd
    machine: Crowd
    text: float
    machine_above: float
    human_below: float | None


@dataclass(frozen=True)
class PerplexityRow:
    author: str
    perplexity: float
    position: float
    is_human: bool


def placement(standard: Standard, log_odds: float) -> Placement:
    human, machine = standard.band.human_scores, standard.band.machine
    everything = [*human, *machine, log_odds, standard.machine_above, 0.0]
    low, high = min(everything) - 0.5, max(everything) + 0.5

    def position(score: float) -> float:
        return round(100 * (score - low) / (high - low), 2)

    def crowd(scores: Sequence[float]) -> Crowd:
        counts = Counter(int(BINS * (score - low) / (high - low)) for score in scores)
        tallest = max(counts.values(), default=1)
        heights = [round(100 * counts[index] / tallest, 1) for index in range(BINS)]
        return Crowd(heights, len(scores), sum(score < log_odds for score in scores))

    human_below = None if standard.human_below is None else position(standard.human_below)
    return Placement(
        crowd(human), crowd(machine), position(log_odds), position(standard.machine_above), human_below
    )


def perplexity_rows(perplexities: Mapping[str, float]) -> list[PerplexityRow]:
    """The closest author first, on a logarithmic scale. The human author is the array's first."""
    human = next(iter(perplexities))
    low, high = min(perplexities.values()), max(perplexities.values())
    width = log(high / low) or 1.0
    return [
        PerplexityRow(author, value, round(100 * log(value / low) / width, 1), author == human)
        for author, value in sorted(perplexities.items(), key=lambda item: item[1])
    ]


def along(sentences: Sequence[Sentence]) -> list[int]:
    """The probability at even steps through the text."""
    ends = [sentence.end for sentence in sentences]
    places = (ends[-1] * step // SAMPLES_ALONG for step in range(SAMPLES_ALONG))
    return [round(100 * sentences[bisect(ends, place)].probability) for place in places]
