"""Tests whether two collections of text come from one distribution."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

import torch
from torch import Tensor

from verifier.detectors.interface import CleanText
from verifier.errors import VerifierError
from verifier.mmd.permutation import LEVEL, PERMUTATIONS, mmd_test, smallest_p_value
from verifier.normalise import normalise
from verifier.text.sentences import MIN_WORDS, split_sentences

# The kernel matrix is quadratic, so larger collections are sampled.
MAX_DOCUMENTS = 200  # a side
MAX_SENTENCES = 2000  # in all
# Of each side, so much must be matched by documents in the same language on the other.
MIN_SHARED_LANGUAGE = 0.5
_UNKNOWN = "und"  # too short to tell, so it matches any language

Sentences = Sequence[str]  # one document
KernelMatrix = Callable[[Sequence[CleanText]], Tensor]


@dataclass(frozen=True)
class Side:
    documents: int
    documents_too_short: int  # with no sentence of MIN_WORDS words
    documents_tested: int
    sentences_tested: int
    languages: dict[str, int]  # of the documents tested


@dataclass(frozen=True)
class Comparison:
    differ: bool
    p_value: float
    level: float
    mmd_squared: float
    permuted: Literal["documents"]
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

    Whole documents are permuted, since the sentences of one are not independent.
    """
    if not 1 / (PERMUTATIONS + 1) <= level < 1:
        raise VerifierError(f"The level is {level}; choose one from {1 / (PERMUTATIONS + 1)} to below 1.")
    random = Random(seed)
    first, first_read, first_too_short = _draw_documents(a, "A", random)
    second, second_read, second_too_short = _draw_documents(b, "B", random)
    _require_enough(len(first), len(second), level)
    wholes = [CleanText(" ".join(document)) for document in first + second]
    languages = _languages(wholes[: len(first)]), _languages(wholes[len(first) :])
    _require_shared_language(*languages)

    # One cap for both sides, or a document's length would give its side away.
    cap = MAX_SENTENCES // len(wholes)
    documents = [_draw_sentences(document, cap, random) for document in first + second]
    n, m = sum(map(len, documents[: len(first)])), sum(map(len, documents[len(first) :]))
    groups = torch.tensor([index for index, document in enumerate(documents) for _ in document])
    matrix = kernel_matrix(
        [whole.part(each) for whole, document in zip(wholes, documents, strict=True) for each in document]
    )
    outcome = mmd_test(matrix, n, groups=groups, seed=random.getrandbits(32))
    return Comparison(
        differ=outcome.rejects(level),
        p_value=outcome.p_value,
        level=level,
        mmd_squared=outcome.statistic,
        permuted="documents",
        permutations=outcome.permutations,
        seed=seed,
        a=Side(first_read, first_too_short, len(first), n, dict(languages[0].most_common())),
        b=Side(second_read, second_too_short, len(second), m, dict(languages[1].most_common())),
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


def _require_enough(first: int, second: int, level: float) -> None:
    smallest = smallest_p_value(first, second)
    if smallest > level:
        needed = next(count for count in range(2, MAX_DOCUMENTS) if smallest_p_value(count, count) <= level)
        raise VerifierError(
            f"With {first} and {second} usable documents, the p-value cannot fall below {smallest:.2g}, so "
            f"no difference could show at level {level}; give at least {needed} documents a side."
        )


def _languages(documents: Sequence[CleanText]) -> Counter[str]:
    return Counter(each.language.code if each.language.plausible else _UNKNOWN for each in documents)


def _require_shared_language(a: Counter[str], b: Counter[str]) -> None:
    shares = {code: (a[code] / a.total(), b[code] / b.total()) for code in a | b}
    shared = sum(sum(both) if code == _UNKNOWN else min(both) for code, both in shares.items())
    if shared < MIN_SHARED_LANGUAGE:
        first, second = (", ".join(f"{n} in {code}" for code, n in side.most_common(3)) for side in (a, b))
        raise VerifierError(
            f"The collections are mostly in different languages (A has {first}; B has {second}), so they "
            "would differ whoever wrote them; compare collections in one language."
        )
