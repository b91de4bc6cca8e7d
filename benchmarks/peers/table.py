"""The table of the field, with bootstrap intervals.

`pairs` has the columns suite, truth and human (the human text). `log_odds` has a column for each detector.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.special import expit

from verifier.pan.metrics import pan_metrics, rank_score

MODEL = "**verifier**"
RESAMPLES = 1000


def resamples(humans: pd.Series, count: int) -> Iterator[NDArray[np.intp]]:
    """Row numbers. Human texts are drawn with replacement, and each brings all of its pairs."""
    groups, distinct = pd.factorize(humans)
    rng = np.random.default_rng(0)
    for _ in range(count):
        draws = np.bincount(rng.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
        yield np.repeat(np.arange(len(groups)), draws[groups])


def suite_means(pairs: pd.DataFrame, log_odds: pd.DataFrame) -> pd.DataFrame:
    """PAN's mean: [detectors, suites]."""
    truth, answers = pairs.truth.to_numpy(), expit(log_odds.to_numpy())
    means = {
        suite: [pan_metrics(truth[rows], column)["mean"] for column in answers[rows].T]
        for suite, rows in pairs.groupby("suite").indices.items()
    }
    return pd.DataFrame(means, index=log_odds.columns)


def overall(pairs: pd.DataFrame, log_odds: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each detector's rank score, and its share of wrongly ranked pairs, in which a tie counts half."""
    right = np.sign(log_odds).mul(2 * pairs.truth.to_numpy() - 1, axis=0)
    return suite_means(pairs, log_odds).apply(rank_score, axis=1, raw=True), (1 - right.mean()) / 2


def field_table(pairs: pd.DataFrame, log_odds: pd.DataFrame, count: int = RESAMPLES) -> str:
    """Markdown. All detectors share each resample, so the ratio's interval is paired."""
    rank, wrong = overall(pairs, log_odds)
    drawn = Parallel(n_jobs=-1)(
        delayed(overall)(pairs.iloc[rows], log_odds.iloc[rows]) for rows in resamples(pairs.human, count)
    )
    ranks, wrongs = map(pd.DataFrame, zip(*drawn, strict=True))
    table = suite_means(pairs, log_odds)
    table["**rank score**"] = [_with_interval(rank[name], ranks[name], ".3f") for name in log_odds]
    table["pairs ranked wrongly"] = [_with_interval(wrong[name], wrongs[name], ".1%") for name in log_odds]
    markdown: str = table.rename_axis("detector").to_markdown(floatfmt=".3f")
    if MODEL not in log_odds:
        return markdown
    best = wrong.drop(MODEL).idxmin()
    ratio = _with_interval(wrong[MODEL] / wrong[best], wrongs[MODEL] / wrongs[best], ".2f")
    return (
        f"{markdown}\n\nOf {len(pairs):,} pairs, verifier ranks {wrong[MODEL] * len(pairs):g} wrongly and "
        f"the best peer, {best}, {wrong[best] * len(pairs):g}: a ratio of {ratio}."
    )


def _with_interval(value: float, resampled: pd.Series, style: str) -> str:
    low, high = resampled.quantile([0.025, 0.975])
    return f"{value:{style}} ({low:{style}} to {high:{style}})"
