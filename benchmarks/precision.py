"""How far this machine's precision moves the answers of one suite of pairs from those in float32."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from verifier.api import Verifier
from verifier.cli.options import load_verifier
from verifier.metrics import pan_metrics

from .suites import read_suite


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a folder with dataset.jsonl, beside NAME-truth.jsonl")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    cases, truth = read_suite(options.suite)
    fast = load_verifier(options.model, options.device)
    plain = Verifier(fast.folder, replace(fast.hardware, precision="float32"))
    answers = []
    for verifier in (plain, fast):
        answers.append(pd.Series(verifier.compare_all([(case.texts[0], case.texts[1]) for case in cases])))
        mean = pan_metrics([truth.labels[case.id] for case in cases], answers[-1])["mean"]
        print(f"PAN's mean in {verifier.hardware.precision}: {mean:.3f}")
    moved = (answers[0] - answers[1]).abs()
    print(f"Answers move by {moved.mean():.3f} on average, and by {moved.max():.3f} at most.")


if __name__ == "__main__":
    main()
