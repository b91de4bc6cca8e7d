"""PAN's measures and those that papers report, with bootstrap intervals."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verifier.pan.metrics import pan_metrics, true_positive_rates

FALSE_POSITIVE_RATES = {"tpr@1%": 0.01, "tpr@5%": 0.05}
RESAMPLES = 500
CONFIDENCE = 0.95
# Resampling fewer would say little, so their texts are resampled singly.
MIN_TOPICS = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


Figures = dict[str, Estimate | None]  # None where the texts leave a measure undefined


@dataclass(frozen=True)
class Comparison:
    """Two models on the same texts."""

    humans: int
    machines: int
    before: Figures
    after: Figures
    change: Figures  # both models meet the same resamples, so this is tighter than their own intervals


def estimate(labels: Sequence[bool], scores: Sequence[float], topics: Sequence[Hashable]) -> Figures:
    """`labels` are true for machine texts, and `scores` are probabilities of that."""
    return _estimates(*_trials(labels, scores, topics))


def compare(
    labels: Sequence[bool], before: Sequence[float], after: Sequence[float], topics: Sequence[Hashable]
) -> Comparison:
    (names, old), (_, new) = _trials(labels, before, topics), _trials(labels, after, topics)
    figures = (_estimates(names, trials) for trials in (old, new, new - old))
    return Comparison(len(labels) - sum(labels), sum(labels), *figures)


def _trials(
    labels: Sequence[bool], scores: Sequence[float], topics: Sequence[Hashable]
) -> tuple[list[str], NDArray[np.float64]]:
    """The measures' names, and [1 + resamples, measures]: first on the texts as they are."""
    actual, score = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    whole = _measures(actual, score)
    trials = [whole] + [_measures(actual[rows], score[rows]) for rows in _resamples(actual, topics)]
    return list(whole), np.array([list(trial.values()) for trial in trials])


def _measures(actual: NDArray[np.bool_], score: NDArray[np.float64]) -> dict[str, float]:
    caught = true_positive_rates(actual, score, FALSE_POSITIVE_RATES.values())
    return pan_metrics(actual, score) | dict(zip(FALSE_POSITIVE_RATES, caught, strict=True))


def _resamples(actual: NDArray[np.bool_], topics: Sequence[Hashable]) -> Iterator[NDArray[np.int64]]:
    """Whole topics, since texts on one are not independent. Those of one class are drawn among their like,
    so that no resample loses a class."""
    topics = topics if len(set(topics)) >= MIN_TOPICS else range(len(topics))
    numbers = {topic: number for number, topic in enumerate(dict.fromkeys(topics))}
    topic_of = np.array([numbers[topic] for topic in topics])
    kinds = np.sign(np.bincount(topic_of, actual)) - np.sign(np.bincount(topic_of, ~actual))
    strata = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        drawn = np.concatenate([rng.choice(stratum, len(stratum)) for stratum in strata])
        yield np.repeat(np.arange(len(actual)), np.bincount(drawn, minlength=len(numbers))[topic_of])


def _estimates(names: Sequence[str], trials: NDArray[np.float64]) -> Figures:
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    return {
        name: None
        if math.isnan(values[0])
        else Estimate(float(values[0]), *np.nanquantile(values, tails).tolist())
        for name, values in zip(names, trials.T, strict=True)
    }
