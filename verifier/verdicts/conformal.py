"""Conformal thresholds: order statistics that bound an error rate whatever the scores' distribution."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil, floor, inf
from statistics import fmean

from verifier.errors import VerifierError

FALSE_ALARM_RATE = 0.01
MISS_RATE = 0.1
# A source with fewer texts in a band counts only in the pool.
MIN_SOURCE_TEXTS = 50
MANY_SOURCES = 10


def texts_needed(rate: float) -> int:
    """The fewest calibration texts that can bound an error rate by `rate`."""
    return ceil(1 / _exact(rate)) - 1


def upper_threshold(scores: Sequence[float], rate: float) -> float:
    """A new score, exchangeable with these, exceeds it with probability at most `rate`.

    With fewer than `texts_needed` scores it is the highest, and bounds the rate only by 1 / (n + 1).
    """
    rank = max(1, floor(_exact(rate) * (len(scores) + 1)))
    return sorted(scores)[-rank]


def lower_threshold(scores: Sequence[float], rate: float) -> float:
    return -upper_threshold([-score for score in scores], rate)


def with_margin(rate: float, margin: float) -> float:
    return float(_exact(rate) / Fraction(str(margin)))


def worst_source_threshold(sources: Iterable[Sequence[float]], rate: float, spares_strays: bool) -> float:
    """Among many sources, some small one holds a stray text, which would set the threshold for all.

    So unless it `spares_strays`, each of many may have its `rate` of texts above it, or else one.
    """
    large = [scores for scores in sources if len(scores) >= MIN_SOURCE_TEXTS]
    if spares_strays or len(large) < MANY_SOURCES:
        return max((upper_threshold(scores, rate) for scores in large), default=-inf)
    return max(sorted(scores)[-1 - max(1, floor(_exact(rate) * len(scores)))] for scores in large)


def tail_scale(scores: Sequence[float]) -> float:
    """The mean excess of the highest tenth: for an exponential tail, the rise that cuts a rate by e."""
    *highest, level = sorted(scores, reverse=True)[: len(scores) // 10 + 2]
    return fmean(highest) - level if highest else 0.0


def percent(rate: float) -> str:
    return f"{100 * rate:.4g}%"


def _exact(rate: float) -> Fraction:
    # 0.5 is refused too: it is far likelier to mean half a per cent than one text in two.
    if not 0 < rate < 0.5:
        raise VerifierError(f"A rate of {rate:g} is not between 0 and 0.5; write 1% as 0.01.")
    return Fraction(str(rate))  # as typed, so that 0.29 of 100 is 29
