"""Conformal thresholds: order statistics that bound an error rate whatever the scores' distribution."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil, floor

from verifier.errors import VerifierError

FALSE_ALARM_RATE = 0.01
MISS_RATE = 0.1
# A source with fewer texts in a band counts only in the pool.
MIN_SOURCE_TEXTS = 50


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


def miss_rate_with_margin(rate: float) -> float:
    """What the calibration's machine texts are held to: unfamiliar generators are missed more often."""
    return float(_exact(rate) / 2)


def threshold_with_margin(sources: Iterable[Sequence[float]], rate: float) -> float:
    """The worst source's threshold, and at least that of all together, which carries the guarantee."""
    groups = list(sources)
    pool = [score for group in groups for score in group]
    large = [group for group in groups if len(group) >= MIN_SOURCE_TEXTS]
    return max(upper_threshold(scores, rate) for scores in [pool, *large])


def percent(rate: float) -> str:
    return f"{100 * rate:.4g}%"


def _exact(rate: float) -> Fraction:
    # 0.5 is refused too: it is far likelier to mean half a per cent than one text in two.
    if not 0 < rate < 0.5:
        raise VerifierError(f"A rate of {rate:g} is not between 0 and 0.5; write 1% as 0.01.")
    return Fraction(str(rate))  # as typed, so that 0.29 of 100 is 29
