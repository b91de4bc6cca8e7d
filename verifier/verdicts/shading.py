"""Scores each sentence of a text in the company of its neighbours."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

from verifier.normalise import normalise
from verifier.sentences import sentence_spans
from verifier.verdicts.results import Sentence, probability_of

# The model was trained on 32 tokens and up, and two stretches are that much.
STRETCH_CHARACTERS = 120
# A stretch ends early with its paragraph, since that is where authors change.
MIN_STRETCH_CHARACTERS = 80
# The segmenter would end a sentence at a wrapped line, and fails on a lone surrogate.
_HIDDEN_FROM_SEGMENTER = re.compile(r"(?<![\r\n])\r?\n(?![\r\n])|[\ud800-\udfff]")


def score_sentences(text: str, log_odds: Callable[[Sequence[str]], list[float]]) -> list[Sentence]:
    """Sentences form stretches, and a stretch is scored with the one before and with the one after.

    Every word is thus read twice at most.
    """
    stretches = _stretches(text) if text.strip() else []
    neighbours = list(pairwise(stretches)) or [(only, only) for only in stretches]
    scores = log_odds([normalise(text[first[0][0] : second[-1][1]]) for first, second in neighbours])
    return [
        Sentence(start, end, probability_of(fmean(scores[max(index - 1, 0) : index + 1])))
        for index, stretch in enumerate(stretches)
        for start, end in stretch
    ]


def _stretches(text: str) -> list[list[tuple[int, int]]]:
    plain = _HIDDEN_FROM_SEGMENTER.sub(lambda found: " " * len(found[0]), text)
    starts = [start for start, _ in sentence_spans(plain)]
    stretches: list[list[tuple[int, int]]] = []
    waiting: list[tuple[int, int]] = []
    for start, end in pairwise([0, *starts[1:], len(text)]):
        waiting.append((start, end))
        first, is_last = waiting[0][0], end == len(text)
        ends_paragraph = is_last or plain[end - 1] == "\n"
        if end - first >= (MIN_STRETCH_CHARACTERS if ends_paragraph else STRETCH_CHARACTERS):
            stretches.append(waiting)
            waiting = []
        elif stretches and ends_paragraph and (is_last or plain[first - 1] != "\n"):
            stretches[-1] += waiting  # a paragraph's short tail; a heading waits for what follows
            waiting = []
    return stretches or [waiting]
