"""PAN's mean on each suite of pairs, and the rank score, for a model and for each of its signals alone."""

import argparse
from pathlib import Path

import pandas as pd
import torch

from benchmarks.suites import read_suite, suites_in
from verifier.api import Verifier
from verifier.normalise import normalise
from verifier.pan.metrics import pan_metrics, rank_score

from .ablation import Ablation
from .kept import kept_verifier

MODEL = "**verifier**"
CALIBRATION_BINS = 10


def score_suite(verifier: Verifier, ablation: Ablation | None, suite: Path) -> pd.DataFrame:
    """For each reader and pair: the truth, the answer, and both texts' own scores."""
    cases, truth = read_suite(suite)
    texts = [text for case in cases for text in case.texts]
    found = ablation.answers(list(map(normalise, texts))) if ablation else {}
    found[MODEL] = verifier.compare_all([case.texts for case in cases]), verifier.score(texts)
    labels = [truth.labels[case.id] for case in cases]
    return pd.concat(
        pd.DataFrame(
            {"answer": answers, "first": scores[::2], "second": scores[1::2], "truth": labels}
        ).assign(reader=reader, suite=suite.name, is_ranked=suite.parent.parent.name != "more")
        for reader, (answers, scores) in found.items()
    )


def calibration_error(pairs: pd.DataFrame) -> float:
    bins = (pairs.answer * CALIBRATION_BINS).astype(int).clip(upper=CALIBRATION_BINS - 1)
    return float((pairs.answer - pairs.truth).groupby(bins).sum().abs().sum() / len(pairs))


def single_text_auc(pairs: pd.DataFrame) -> float:
    is_machine = pd.concat([pairs.truth, 1 - pairs.truth])
    return pan_metrics(is_machine, pd.concat([pairs["first"], pairs["second"]]))["roc-auc"]


def suite_means(pairs: pd.DataFrame) -> dict[str, float]:
    return {name: pan_metrics(suite.truth, suite.answer)["mean"] for name, suite in pairs.groupby("suite")}


def summarise(pairs: pd.DataFrame) -> pd.Series:
    ranked = pairs[pairs.is_ranked]
    figures = suite_means(ranked) | {
        "**rank score**": rank_score(suite_means(ranked).values()),
        "pairs ranked wrongly": ((ranked.answer > 0.5) != ranked.truth).mean(),
        "calibration error": calibration_error(ranked),
        "ROC-AUC of texts scored singly": single_text_auc(ranked),
    }
    return pd.Series(figures | suite_means(pairs[~pairs.is_ranked]))


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train/, dev/ and dev/more/")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--no-ablation", action="store_true", help="measure the whole model alone")
    options = parser.parse_args()
    verifier, dev = kept_verifier(options.model), options.corpus / "dev"
    ablation = None if options.no_ablation else Ablation(verifier, options.corpus / "train")
    suites = suites_in(dev) + suites_in(dev / "more")
    pairs = pd.concat([score_suite(verifier, ablation, suite) for suite in suites], ignore_index=True)
    table = pd.DataFrame({reader: summarise(rows) for reader, rows in pairs.groupby("reader", sort=False)})
    print(table.to_markdown(floatfmt=".3f"))


if __name__ == "__main__":
    main()
