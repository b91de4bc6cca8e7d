"""One self-contained page of an evaluation: its tables, the ROC curve, the scores and their reliability."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from verifier.outputs import replacing
from verifier.pan.evaluation import Evaluation, Scored
from verifier.report import figures
from verifier.report.page import is_report, templates

# Plots run from 0 to 1 both ways. False-positive rates lie on a logarithmic axis from this one up.
LOWEST_RATE = 0.001
LOG_ODDS_SHOWN, SCORE_BINS, RELIABILITY_BINS = 9, 36, 10
_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Reliability:
    said: float  # the mean probability of a bin's texts
    found: float  # the share of them that a machine wrote
    texts: int


def roc_points(labels: NDArray[np.bool_], scores: _Floats) -> list[tuple[float, float]]:
    """As steps, since no threshold lies between two points."""
    if labels.all() or not labels.any():
        return []
    false, true, _ = roc_curve(labels, scores, drop_intermediate=False)
    across = 1 - np.log(false.clip(LOWEST_RATE)) / np.log(LOWEST_RATE)
    corners = np.stack([across.repeat(2)[1:], true.repeat(2)[:-1]], axis=1)
    return list(dict.fromkeys((x, y) for x, y in corners.round(3).tolist()))


def score_shares(scores: _Floats) -> list[float]:
    """Of the texts, in even bins of log-odds. The outermost bins hold all beyond them."""
    inner_edges = np.linspace(-LOG_ODDS_SHOWN, LOG_ODDS_SHOWN, SCORE_BINS + 1)[1:-1]
    counts = np.bincount(np.digitize(scores, 1 / (1 + np.exp(-inner_edges))), minlength=SCORE_BINS)
    shares: list[float] = (counts / max(len(scores), 1)).tolist()
    return shares


def reliability(labels: NDArray[np.bool_], scores: _Floats) -> list[Reliability]:
    """The classes weigh the same, since a probability is one at even prior odds."""
    if labels.all() or not labels.any():
        return []
    weights = 1 / np.where(labels, labels.sum(), (~labels).sum())
    bins = np.minimum(scores * RELIABILITY_BINS, RELIABILITY_BINS - 1).astype(int)
    return [
        Reliability(
            float(np.average(scores[rows], weights=weights[rows])),
            float(np.average(labels[rows], weights=weights[rows])),
            int(rows.sum()),
        )
        for rows in (bins == number for number in np.unique(bins))
    ]


def is_evaluation(path: Path) -> bool:
    return is_report(path) and b"<title>Evaluation: " in path.read_bytes()


def write_evaluation(path: Path, name: str, evaluation: Evaluation, texts: Sequence[Scored]) -> None:
    labels, scores = np.array([t.is_machine for t in texts]), np.array([t.probability for t in texts])
    page = (
        templates()
        .get_template("evaluation.html")
        .render(
            name=name,
            evaluation=evaluation,
            figures=figures,
            roc=roc_points(labels, scores),
            shares={"human": score_shares(scores[~labels]), "machine": score_shares(scores[labels])},
            reliability=reliability(labels, scores),
        )
    )
    with replacing(path) as unfinished:
        unfinished.write_text(page, encoding="utf-8", errors="replace")
