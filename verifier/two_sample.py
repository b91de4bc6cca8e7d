"""Tests whether two collections of text come from one distribution."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

import torch
from torch import Tensor

from verifier.errors import VerifierError
from verifier.mmd.permutation import LEVEL, PERMUTATIONS, mmd_test, smallest_p_value
from verifier.normalise import normalise
from verifier.text.sentences import MIN_WORDS, split_sentences

# The kernel matrix is quadratic, so larger collections are sampled.
MAX_DOCUMENTS = 200  # a side
MAX_SENTENCES = 2000  # in all

Sentences = Sequence[str]  # one document
KernelMatrix = Callable[[Sentences], Tensor]


@dataclass(frozen=True)
class Side:
    documents: int
    documents_too_short: int  # with no sentence of MIN_WORDS words
    documents_tested: int
    sentences_tested: int


@dataclass(frozen=True)
class Comparison:
    differ: bool
    p_value: float
    level: float
    mmd_squared: float
    permuted: Literal["documents", "sentences"]
    permutations: int
    seed: int
    a: Side
    b: Side


def usable_sentences(text: str) -> list[str]:
    return split_sentences(normalise(text))


def compare(
    a: Iterable[Sentences],
    b: Iterable[Sentences],
    kernel_matrix: KernelMatrix,
    *,
    level: float = LEVEL,
    seed: int = 0,
) -> Comparison:
    """Algorithm 2 on two collections of documents, each document given as its sentences.

    Whole documents are permuted. With one document a side only sentences can be, and since those are
    not independent, that p-value is too small.
    """
    if not 1 / (PERMUTATIONS + 1) <= level < 1:
        raise VerifierError(f"The level is {level}; choose one from {1 / (PERMUTATIONS + 1)} to below 1.")
    random = Random(seed)
    first, first_read, first_too_short = _draw_documents(a, "A", random)
    second, second_read, second_too_short = _draw_documents(b, "B", random)
    # One cap for both sides, or a document's length would give its side away.
    cap = MAX_SENTENCES // (len(first) + len(second))
    first, second = (
        [_draw_sentences(document, cap, random) for document in side] for side in (first, second)
    )
    documents = first + second
    n, m = sum(map(len, first)), sum(map(len, second))

    permuted: Literal["documents", "sentences"] = "documents" if len(documents) > 2 else "sentences"
    if permuted == "documents":
        _require_enough(len(first), len(second), permuted, level)
        groups = torch.tensor([index for index, document in enumerate(documents) for _ in document])
    else:
        _require_enough(n, m, permuted, level)
        groups = None
    matrix = kernel_matrix([sentence for document in documents for sentence in document])
    outcome = mmd_test(matrix, n, groups=groups, seed=random.getrandbits(32))
    return Comparison(
        differ=outcome.rejects(level),
        p_value=outcome.p_value,
        level=level,
        mmd_squared=outcome.statistic,
        permuted=permuted,
        permutations=outcome.permutations,
        seed=seed,
        a=Side(first_read, first_too_short, len(first), n),
        b=Side(second_read, second_too_short, len(second), m),
    )


def _draw_documents(
    documents: Iterable[Sentences], name: str, random: Random
) -> tuple[list[Sentences], int, int]:
    """A uniform sample in one pass, with how many documents there were and how many were too short."""
    read = too_short = 0

    def usable() -> Iterator[Sentences]:
        nonlocal read, too_short
        for document in documents:
            read += 1
            if document:
                yield _draw_sentences(document, MAX_SENTENCES // 2, random)
            else:
                too_short += 1

    drawn = heapq.nsmallest(MAX_DOCUMENTS, usable(), key=lambda _: random.random())
    if not drawn:
        raise VerifierError(f"{name} holds no sentence of {MIN_WORDS} or more words; give it running text.")
    return drawn, read, too_short


def _draw_sentences(document: Sentences, cap: int, random: Random) -> Sentences:
    return document if len(document) <= cap else random.sample(document, cap)


def _require_enough(first: int, second: int, units: str, level: float) -> None:
    smallest = smallest_p_value(first, second)
    if smallest > level:
        needed = next(count for count in range(2, MAX_DOCUMENTS) if smallest_p_value(count, count) <= level)
        raise VerifierError(
            f"With {first} and {second} usable {units}, the p-value cannot fall below {smallest:.2g}, so no "
            f"difference could show at level {level}; give at least {needed} {units} a side."
        )
