"""Measures `verifier check` at its default settings: false alarms, catches and misses."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from benchmarks.suites import read_humans, read_labelled_pairs, suites_in
from verifier import Verifier

from .kept import kept_verifier

VERDICTS = ["machine", "mixed", "undecided", "human"]
PLAIN_SUITES = ("news", "domains", "frontier")


def verdict_counts(verifier: Verifier, groups: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Of each group's distinct texts."""
    verdicts = {
        name: pd.Series([result.verdict for result in verifier.check_all(list(dict.fromkeys(texts)))])
        for name, texts in groups.items()
    }
    counts = pd.DataFrame({name: its.value_counts() for name, its in verdicts.items()}).T
    counts = counts.reindex(columns=VERDICTS).fillna(0).astype(int)
    counts.insert(0, "texts", counts.sum(axis=1))
    counts["flagged (%)"] = (100 * (counts.machine + counts.mixed) / counts.texts).round(1)
    counts["human (%)"] = (100 * counts.human / counts.texts).round(1)
    return counts


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n\n{table.to_markdown()}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    verifier, dev = kept_verifier(options.model), options.dev
    suites = {suite.name: read_labelled_pairs(suite) for suite in suites_in(dev) + suites_in(dev / "more")}
    del suites["short"]  # too short for a verdict
    machines = {name: [machine for _, machine, _ in pairs] for name, pairs in suites.items()}
    plain = [text for name in PLAIN_SUITES for text in machines[name]]
    machines[", ".join(PLAIN_SUITES)] = plain
    for low, high in ((250, 600), (600, 1200), (1200, 10**7)):
        machines[f"those, from {low:,} characters"] = [text for text in plain if low <= len(text) < high]

    show("Human texts", verdict_counts(verifier, read_humans(dev) | read_humans(dev / "more")))
    humans = {name: [human for human, _, _ in pairs] for name, pairs in suites.items()}
    show("Human texts of the suites", verdict_counts(verifier, humans))
    show("Machine texts", verdict_counts(verifier, machines))


if __name__ == "__main__":
    main()
