"""The measures of PAN's Generative AI Authorship Verification task."""

import math
import statistics
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score, roc_curve

from verifier.pan.formats import ABSTAIN


def pan_metrics(truth: ArrayLike, scores: ArrayLike) -> dict[str, float]:
    """PAN's five measures and their mean, unrounded, for 0/1 `truth` and probabilities `scores`.

    A measure that the cases leave undefined (ROC-AUC of one class) is NaN and counts as 0 in the mean,
    as in PAN's 2025 evaluator.
    """
    actual, score = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
    said_yes, said_no = score > ABSTAIN, score < ABSTAIN
    cases, abstained = len(score), np.sum(score == ABSTAIN)
    true_yes, false_yes = np.sum(said_yes & actual), np.sum(said_yes & ~actual)
    true_no, false_no = np.sum(said_no & ~actual), np.sum(said_no & actual)
    correct = true_yes + true_no
    measures = {
        "roc-auc": float(roc_auc_score(actual, score)) if 0 < actual.sum() < cases else math.nan,
        "brier": 1 - float(np.mean((score - actual) ** 2)),
        "c@1": _ratio(correct + abstained * correct / cases, cases),
        "f1": _ratio(2 * true_yes, np.sum(said_yes) + np.sum(actual)),
        "f05u": _ratio(1.25 * true_yes, 1.25 * true_yes + 0.25 * (false_no + abstained) + false_yes),
    }
    return measures | {"mean": float(np.nan_to_num(list(measures.values())).mean())}


def true_positive_rates(truth: ArrayLike, scores: ArrayLike, limits: Iterable[float]) -> list[float]:
    """The most that any threshold catches within each false-positive rate.

    NaN where the human texts are so few that a single one is more than that rate.
    """
    actual = np.asarray(truth, dtype=bool)
    humans = int(np.sum(~actual))
    if not 0 < humans < len(actual):
        return [math.nan for _ in limits]
    false, true, _ = roc_curve(actual, scores, drop_intermediate=False)
    return [float(true[false <= limit].max()) if humans * limit >= 1 else math.nan for limit in limits]


def rank_score(means: Iterable[float]) -> float:
    """PAN 2024's ranking: the mean over test sets, less half their sample standard deviation."""
    values = list(means)
    spread = statistics.stdev(values) if len(values) > 1 else 0.0
    return statistics.fmean(values) - spread / 2


def _ratio(part: float | np.number, whole: float | np.number) -> float:
    return float(part / whole) if whole else math.nan
