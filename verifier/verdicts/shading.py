"""Carries a reading's scores along the normalised text over to the text as it was given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from verifier.detectors.interface import Track
from verifier.normalise import normalise
from verifier.text.sentences import sentence_spans
from verifier.verdicts.results import Passage, Sentence, probability_of

# The segmenter would end a sentence at a wrapped line, and fails on a lone surrogate.
_HIDDEN_FROM_SEGMENTER = re.compile(r"(?<![\r\n])\r?\n(?![\r\n])|[\ud800-\udfff]")
# It ends none between quotation marks or brackets, however far apart, so a long one is cut further:
# at a stop, or failing that between words.
_LONGEST_SENTENCE = 500
_PIECE = re.compile(r"""\S(?:.{0,400}?(?:[.!?]["'”’)]{0,2}(?=\s)|[。！？]|\Z)|.{0,200}\S*)""", re.DOTALL)
_ANCHOR_CHARACTERS = 24
_SEARCHED_CHARACTERS = 200


@dataclass(frozen=True)
class Alignment:
    given: str
    spans: list[tuple[int, int]]  # the sentences, which cover the given text exactly
    edges: NDArray[np.int64]  # where each starts in the normalised text, and where that ends

    @classmethod
    def of(cls, given: str, clean: str) -> "Alignment":
        """`clean` is `given` normalised, and not empty."""
        spans = list(pairwise([0, *list(_sentence_starts(given))[1:], len(given)]))
        places = _places([given[start:end] for start, end in spans], clean)
        return cls(given, spans, np.array([0, *places[1:], len(clean)]))

    def sentences(self, along: Track) -> list[Sentence]:
        scores = _means(along, self.edges[:-1], self.edges[1:])
        return [
            Sentence(*span, probability_of(score)) for span, score in zip(self.spans, scores, strict=True)
        ]

    def characters(self, sentences: range) -> int:
        """Once normalised."""
        return int(self.edges[sentences.stop] - self.edges[sentences.start])

    def passages(self, runs: Sequence[range], along: Track) -> list[Passage]:
        starts, ends = self.edges[[run.start for run in runs]], self.edges[[run.stop for run in runs]]
        return list(map(self._passage, runs, _means(along, starts, ends)))

    def _passage(self, sentences: range, log_odds: float) -> Passage:
        start, end = self.spans[sentences[0]][0], self.spans[sentences[-1]][1]
        text = self.given[start:end]
        return Passage(end - len(text.lstrip()), start + len(text.rstrip()), probability_of(log_odds))


def _sentence_starts(given: str) -> Iterator[int]:
    plain = _HIDDEN_FROM_SEGMENTER.sub(lambda found: " " * len(found[0]), given)
    for start, end in sentence_spans(plain):
        if len(plain[start:end].strip()) > _LONGEST_SENTENCE:
            yield from (piece.start() for piece in _PIECE.finditer(plain, start, end))
        else:
            yield start


def _means(along: Track, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> list[float]:
    """What normalising removed takes the score of the character where it stood."""
    starts = np.minimum(starts, along.length - 1)
    means: list[float] = along.means(starts, np.maximum(ends, starts + 1)).tolist()
    return means


def _places(sentences: list[str], clean: str) -> list[int]:
    """Where each starts in `clean`. Alone, a sentence may normalise a little differently, so it is sought."""
    places: list[int] = []
    start = expected = 0
    for sentence in map(normalise, sentences):
        anchor = sentence[:_ANCHOR_CHARACTERS]
        after = clean.find(anchor, expected, expected + _SEARCHED_CHARACTERS)
        before = clean.rfind(anchor, start + 1, expected + len(anchor))
        found = min(
            (at for at in (after, before) if at >= 0), key=lambda at: abs(at - expected), default=None
        )
        start = expected if found is None else found
        places.append(start)
        expected = min(start + len(sentence), len(clean))
    return places
