"""The peers without a neural network: PPMd, text length and a TF-IDF SVM."""

import math
import random
from collections.abc import Sequence

import joblib
import pandas as pd
import pyppmd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from verifier.train.data.pairing import Pairing
from verifier.train.data.samples import Sample

from .calibration import openings
from .scores import Peer, cached_scores

SVM_PAIRS = 8000
SVM_WORDS = (30, 400)


def classical_scores(training: Sequence[Sample], texts: Sequence[str]) -> pd.DataFrame:
    """`texts` lists pair after pair."""
    # Any change of the texts fits the SVM anew, so the scores of two fits never mix.
    svm = cached_scores(f"tfidf-{joblib.hash(list(texts))}", lambda: fit_tfidf_svm(training), texts)
    # PAN's baseline cuts both texts to the shorter one's length.
    pairs = zip(texts[::2], texts[1::2], strict=True)
    ppmd = [compression_cosine(text[: min(map(len, pair))]) for pair in pairs for text in pair]
    return pd.DataFrame({"PPMd": ppmd, "text length": [math.log1p(len(text)) for text in texts]}).join(svm)


def compression_cosine(text: str) -> float:
    """The compression-based cosine distance (Sculley and Brodley, 2006) between the text's halves."""
    middle = len(text) // 2
    first, second, whole = (len(pyppmd.compress(part)) for part in (text[:middle], text[middle:], text))
    return 1 - (first + second - whole) / math.sqrt(first * second)


def fit_tfidf_svm(samples: Sequence[Sample], pairs: int = SVM_PAIRS) -> Peer:
    """On words, punctuation marks and their bigrams, in pairs balanced as verifier's own training is."""
    rng = random.Random(0)
    texts = [
        text for pair in Pairing(samples).draw(pairs, rng) for text in openings(pair, rng.randint(*SVM_WORDS))
    ]
    terms = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=3, sublinear_tf=True)
    svm = make_pipeline(terms, LinearSVC(random_state=0)).fit(texts, [0, 1] * (len(texts) // 2))
    return lambda new: {"TF-IDF SVM": torch.from_numpy(svm.decision_function(new))}
