"""PAN's mean on each suite of pairs, and the rank score, for a model and for each of its signals alone."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from verifier.api import Verifier, prepare
from verifier.cli.options import load_verifier
from verifier.detector import Detector
from verifier.metrics import pan_metrics, rank_score
from verifier.train.ablation import ablated_scores

from .analyses import cached_analysis
from .suites import read_suite

MODEL = "**verifier**"
ONE_EXTRACTOR = "no multilingual branch"
CALIBRATION_BINS = 10


def main_branch_log_odds(verifier: Verifier, texts: list[str], log_odds: Tensor) -> Tensor:
    """`log_odds`, had the texts in other languages been read like all the rest."""
    settings = verifier.single_text_detector().settings
    rows = [row for row, text in enumerate(texts) if settings.branch_of(text)]
    if rows:
        detector = Detector(replace(settings, multilingual=None), verifier.folder.tensors, verifier.hardware)
        log_odds[rows] = detector.log_odds([texts[row] for row in rows])
    return log_odds


def score_suite(verifier: Verifier, suite: Path) -> pd.DataFrame:
    """For each reader and pair: the truth, the answer, and both texts' own scores."""
    cases, truth = read_suite(suite)
    texts = [prepare(text) for case in cases for text in case.texts]
    analysis = cached_analysis(verifier, texts)
    ablation = verifier.folder.tensors("ablation")
    fused = {
        ONE_EXTRACTOR: main_branch_log_odds(verifier, texts, analysis.log_odds),
        MODEL: analysis.log_odds,
    }
    scales = ablation | dict.fromkeys(fused, verifier.single_text_detector().fusion.pair_scale)
    frames = []
    for reader, scores in (ablated_scores(ablation, analysis) | fused).items():
        first, second = scores.double().view(-1, 2).T
        columns = {
            "first": first,
            "second": second,
            "answer": torch.sigmoid(scales[reader] * (first - second)),
        }
        labels = [truth.labels[case.id] for case in cases]
        frames.append(pd.DataFrame({"reader": reader, "suite": suite.name, "truth": labels, **columns}))
    return pd.concat(frames)


def calibration_error(pairs: pd.DataFrame) -> float:
    bins = (pairs.answer * CALIBRATION_BINS).astype(int).clip(upper=CALIBRATION_BINS - 1)
    return float((pairs.answer - pairs.truth).groupby(bins).sum().abs().sum() / len(pairs))


def single_text_auc(pairs: pd.DataFrame) -> float:
    is_machine = pd.concat([pairs.truth, 1 - pairs.truth])
    return pan_metrics(is_machine, pd.concat([pairs["first"], pairs["second"]]))["roc-auc"]


def summarise(pairs: pd.DataFrame) -> pd.Series:
    means = {name: pan_metrics(suite.truth, suite.answer)["mean"] for name, suite in pairs.groupby("suite")}
    figures = means | {
        "**rank score**": rank_score(means.values()),
        "pairs ranked wrongly": ((pairs.answer > 0.5) != pairs.truth).mean(),
        "calibration error": calibration_error(pairs),
        "ROC-AUC of English texts scored singly": single_text_auc(pairs[pairs.suite != "german"]),
    }
    return pd.Series(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "dev", type=Path, help="a folder with pairs/NAME/dataset.jsonl and pairs/NAME-truth.jsonl"
    )
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    verifier = load_verifier(options.model, "auto")
    suites = sorted(file.parent for file in options.dev.glob("pairs/*/dataset.jsonl"))
    pairs = pd.concat([score_suite(verifier, suite) for suite in suites], ignore_index=True)
    table = pd.DataFrame({reader: summarise(rows) for reader, rows in pairs.groupby("reader", sort=False)})
    print(table.to_markdown(floatfmt=".3f"))


if __name__ == "__main__":
    main()
