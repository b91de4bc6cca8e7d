"""Whether the score follows something other than the author: em dashes, length or genre."""

import argparse
import re
from pathlib import Path

import pandas as pd
from scipy.special import logit

from benchmarks.suites import pan_mean, read_humans
from verifier.api import Verifier

from .kept import kept_verifier

EM_DASH = re.compile(r"\s*—\s*")


def human_scores(verifier: Verifier, dev: Path) -> pd.DataFrame:
    """For each group of writers: its log-odds, and their rank correlation with the text's length."""
    humans = pd.DataFrame(
        [(name, t) for name, its in read_humans(dev).items() for t in its], columns=["group", "text"]
    )
    humans["score"] = logit(verifier.score(humans.text))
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
    verifier, frontier = kept_verifier(options.model), options.dev / "pairs" / "frontier"
    before = pan_mean(verifier, frontier)
    after = pan_mean(verifier, frontier, lambda text: EM_DASH.sub(", ", text))
    print(f"frontier: {before:.3f} as written, {after:.3f} with a comma for each em dash\n")
    print(human_scores(verifier, options.dev).to_markdown(index=False, floatfmt=".2f"))


if __name__ == "__main__":
    main()
