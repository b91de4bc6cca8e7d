"""Picks the crops that the extractor can learn most from: those that their words alone do not give away."""

import random
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier

from .pairing import kind_of
from .samples import Pair, Sample

FOLDS = 3
# Added to each pair's weight, so that the plain cases, which users meet most, are still learnt.
EASY_WEIGHT = 0.15


def mine_hard_pairs(pairs: Sequence[Pair], count: int, rng: random.Random) -> list[Pair]:
    """Up to `count` of the pairs, drawn by a bag of words' error on them. Each kind keeps its share."""
    weights = EASY_WEIGHT + _errors([crop for pair in pairs for crop in pair]).reshape(-1, 2).sum(1)
    kinds = np.array([kind_of(pair.machine) for pair in pairs])
    for kind in set(kinds):
        weights[kinds == kind] /= weights[kinds == kind].mean()
    # Weighted sampling without replacement (Efraimidis and Spirakis, 2006).
    order = np.argsort([rng.expovariate(weight) for weight in weights])
    return [pairs[row] for row in order[:count]]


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
