"""All that the product knows of a model. Nothing here imports a network."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from verifier.normalise import normalise
from verifier.text.language import Language, identify_language


@dataclass(frozen=True)
class CleanText:
    """A normalised text. Its language is identified once, by whoever first asks."""

    text: str
    whole: "CleanText | None" = field(default=None, compare=False, repr=False)  # whose language it has

    @classmethod
    def of(cls, raw: str) -> "CleanText":
        """With its language identified already, since another process may be doing this."""
        clean = cls(normalise(raw))
        _ = clean.language
        return clean

    @cached_property
    def language(self) -> Language:
        return self.whole.language if self.whole else identify_language(self.text)

    def part(self, text: str) -> "CleanText":
        return CleanText(text, self)


@dataclass(frozen=True)
class Parts:
    """What each signal adds to the log-odds that a machine wrote the text."""

    perplexity: float = 0.0
    kernel: float = 0.0
    prior: float = 0.0

    @property
    def log_odds(self) -> float:
        return self.perplexity + self.kernel + self.prior


@dataclass(frozen=True, eq=False)
class Track:
    """Values along a normalised text. Each holds from the end before it up to its own, in characters."""

    ends: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    values: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))

    @property
    def length(self) -> int:
        return int(self.ends[-1])

    def sums(self, places: NDArray[np.int64]) -> NDArray[np.float64]:
        """Over the characters before each place."""
        edges = np.append(0, self.ends)
        sums: NDArray[np.float64] = np.interp(
            places, edges, np.append(0, np.cumsum(self.values * np.diff(edges)))
        )
        return sums

    def means(self, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.float64]:
        """Over the characters of each range. None may be empty."""
        return (self.sums(ends) - self.sums(starts)) / (ends - starts)


@dataclass(frozen=True)
class Reading:
    """What one pass over a text found. The default is that of an empty text."""

    parts: Parts = Parts()
    perplexities: dict[str, float] = field(default_factory=dict)  # by author, the human one first
    pair_scale: float = 0.0  # see `pair_log_odds`
    # These two are empty unless the text was read `along`.
    along: Track = field(default_factory=Track, compare=False)  # log-odds of a machine author
    surprise: Track = field(default_factory=Track, compare=False)  # bits, for each token

    @property
    def log_odds(self) -> float:
        """That a machine wrote the text."""
        return self.parts.log_odds


class Detector(Protocol):
    """Reads each text alone: its reading does not depend on the others. No text is empty."""

    def read(self, texts: Sequence[CleanText], along: bool = False) -> list[Reading]: ...


class PairScorer(Protocol):
    """For a recipe that can only compare."""

    def pair_log_odds(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """That the second text of each pair is the human one. Texts are normalised, and none is empty."""


def clean_pair(pair: tuple[str, str]) -> tuple[CleanText, CleanText]:
    return CleanText.of(pair[0]), CleanText.of(pair[1])


def pair_log_odds(first: Reading, second: Reading) -> float:
    """That the second text is the human one. Swapping the two only changes the sign."""
    return (first.pair_scale + second.pair_scale) / 2 * (first.log_odds - second.log_odds)
