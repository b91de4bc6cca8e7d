"""How far this machine's precision moves the answers to pairs from those in float32."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.suites import read_suite
from verifier.api import Verifier
from verifier.cli.options import load_verifier
from verifier.pan.metrics import pan_metrics, rank_score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", type=Path, nargs="+", help="folders with dataset.jsonl, beside NAME-truth.jsonl"
    )
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    fast = load_verifier(options.model, options.device)
    plain = Verifier(fast.folder, replace(fast.hardware, precision="float32"))
    answers, means = [], {}
    for verifier in (plain, fast):
        given, figures = [], {}
        for suite in options.suites:
            cases, truth = read_suite(suite)
            scores = verifier.compare_all([case.texts for case in cases])
            figures[suite.name] = pan_metrics([truth.labels[case.id] for case in cases], scores)["mean"]
            given += scores
        answers.append(pd.Series(given))
        means[verifier.hardware.precision] = figures | {"rank score": rank_score(figures.values())}
    print(pd.DataFrame(means).to_markdown(floatfmt=".3f"))
    moved = (answers[0] - answers[1]).abs()
    print(f"Answers move by {moved.mean():.3f} on average, and by {moved.max():.3f} at most.")


if __name__ == "__main__":
    main()
