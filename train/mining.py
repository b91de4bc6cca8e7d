"""Picks the crops that the extractor can learn most from: those that their words alone do not give away."""

import random
from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier

from .corpus import Sample

FOLDS = 3
# Added to each pair's weight, so that the plain cases, which users meet most, are still learnt.
EASY_WEIGHT = 0.15
COPIED_RUN_WORDS = 5
MAX_COPIED_SHARE = 0.5


def mine_hard_pairs(
    crops: Sequence[Sample], corpus: Sequence[Sample], count: int, rng: random.Random
) -> list[Sample]:
    """Up to `count` of the crops, which alternate human and machine, drawn by a bag of words' error on them.

    A crop that its generator mostly copied from a human text of the `corpus` looks hard, but is mislabelled.
    """
    weights = EASY_WEIGHT + _errors(crops).reshape(-1, 2).sum(1)
    originals: dict[str, list[str]] = defaultdict(list)
    for sample in corpus:
        if not sample.is_machine:
            originals[sample.topic].append(sample.text)
    pairs = list(zip(crops[::2], crops[1::2], strict=True))
    # Weighted sampling without replacement (Efraimidis and Spirakis, 2006).
    order = np.argsort([rng.expovariate(weight) for weight in weights])
    ranked = sorted((pairs[row] for row in order), key=lambda pair: _is_copied(pair[1], originals))
    return [crop for pair in ranked[: count // 2] for crop in pair]


def _errors(crops: Sequence[Sample]) -> NDArray[np.float64]:
    """The probability of the wrong class, from a model that never met the crop's topic."""
    vectoriser = HashingVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", lowercase=False)
    words = vectoriser.transform(crop.text for crop in crops)
    labels = np.array([crop.is_machine for crop in crops])
    folds = np.array([crc32(ascii(crop.topic).encode()) % FOLDS for crop in crops])
    errors = np.full(len(crops), 0.5)
    for fold in set(folds):
        held_out = folds == fold
        if len(set(labels[~held_out])) == 2:
            model = SGDClassifier("log_loss", alpha=3e-6, max_iter=5, tol=None, average=True, random_state=0)
            model.fit(words[~held_out], labels[~held_out])
            errors[held_out] = abs(labels[held_out] - model.predict_proba(words[held_out])[:, 1])
    return errors


def _is_copied(crop: Sample, originals: dict[str, list[str]]) -> bool:
    words = crop.text.split()
    runs = [" ".join(words[at : at + COPIED_RUN_WORDS]) for at in range(0, len(words), COPIED_RUN_WORDS)]
    copied = sum(any(run in text for text in originals[crop.topic]) for run in runs)
    return copied > MAX_COPIED_SHARE * len(runs)
