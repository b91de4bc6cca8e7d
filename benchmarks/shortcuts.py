"""Whether the score follows something other than the author: em dashes, length or genre."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from verifier.api import Verifier, prepare
from verifier.cli.options import load_verifier
from verifier.metrics import pan_metrics

from .analyses import cached_analysis, cached_pair_log_odds
from .suites import read_suite
from .verdicts import read_humans

EM_DASH = re.compile(r"\s*—\s*")


def suite_mean(verifier: Verifier, suite: Path, change: Callable[[str], str]) -> float:
    cases, truth = read_suite(suite)
    texts = [prepare(change(text)) for case in cases for text in case.texts]
    answers = cached_pair_log_odds(verifier, texts).sigmoid()
    return pan_metrics([truth.labels[case.id] for case in cases], answers.tolist())["mean"]


def human_scores(verifier: Verifier, dev: Path) -> pd.DataFrame:
    """For each group of writers: its log-odds, and their rank correlation with the text's length."""
    humans = pd.DataFrame(read_humans(dev, None))
    humans["score"] = cached_analysis(verifier, list(humans.text)).log_odds
    return pd.DataFrame(
        {
            "group": name,
            "median log-odds": group.score.median(),
            "95th percentile": group.score.quantile(0.95),
            "Spearman with length": group.score.corr(group.text.str.len(), method="spearman"),
        }
        for name, group in humans.groupby("group")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    verifier, frontier = load_verifier(options.model, "auto"), options.dev / "pairs" / "frontier"
    before = suite_mean(verifier, frontier, lambda text: text)
    after = suite_mean(verifier, frontier, lambda text: EM_DASH.sub(", ", text))
    print(f"frontier: {before:.3f} as written, {after:.3f} with a comma for each em dash\n")
    print(human_scores(verifier, options.dev).to_markdown(index=False, floatfmt=".2f"))


if __name__ == "__main__":
    main()
