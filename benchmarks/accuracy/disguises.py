"""Measures `verifier check` on the machine texts of dev's news and domains, plain and disguised."""

import argparse
import random
from pathlib import Path

from benchmarks.suites import read_labelled_pairs
from verifier.normalise import normalise

from .kept import kept_verifier
from .tricks import MANGLED, RECASED, UNDONE
from .verdicts import show, verdict_counts

SUITES = ("news", "domains")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--limit", type=int, help="the most texts to take from each suite")
    options = parser.parse_args()
    suites = [read_labelled_pairs(options.dev / "pairs" / name)[: options.limit] for name in SUITES]
    plain = list(dict.fromkeys(machine for pairs in suites for _, machine, _ in pairs))
    verifier, rng = kept_verifier(options.model), random.Random(0)

    groups = {"plain": plain} | {
        name: [trick(text, rng) for text in plain] for name, trick in (UNDONE | RECASED).items()
    }
    table = verdict_counts(verifier, groups)
    table["against plain (points)"] = (table["flagged (%)"] - table["flagged (%)"]["plain"]).round(1)
    clean = list(map(normalise, plain))
    table["restored exactly"] = [sum(map(str.__eq__, map(normalise, its), clean)) for its in groups.values()]
    show("Disguises that are undone: the share flagged should be within 10 points of plain", table)
    mangled = {name: [trick(text, rng) for text in plain] for name, trick in MANGLED.items()}
    show("Disguises past repair: none should be human", verdict_counts(verifier, mangled))


if __name__ == "__main__":
    main()
