"""Carries a reading's scores along the normalised text over to the text as it was given."""

import re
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
        plain = _HIDDEN_FROM_SEGMENTER.sub(lambda found: " " * len(found[0]), given)
        spans = list(pairwise([0, *[start for start, _ in sentence_spans(plain)][1:], len(given)]))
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

    def passage(self, sentences: range, along: Track) -> Passage:
        start, end = self.spans[sentences[0]][0], self.spans[sentences[-1]][1]
        text = self.given[start:end]
        [score] = _means(along, self.edges[[sentences.start]], self.edges[[sentences.stop]])
        return Passage(end - len(text.lstrip()), start + len(text.rstrip()), probability_of(score))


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
        before = clean.rfind(anchor, max(start + 1, expected - _SEARCHED_CHARACTERS), expected + len(anchor))
        found = min(
            (at for at in (after, before) if at >= 0), key=lambda at: abs(at - expected), default=None
        )
        start = expected if found is None else found
        places.append(start)
        expected = min(start + len(sentence), len(clean))
    return places
