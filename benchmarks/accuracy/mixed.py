"""Measures `verifier check` on long human documents, with and without a machine passage in them.

The documents are dev's human texts of one group, run together as paragraphs.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.suites import read_humans, read_labelled_pairs
from verifier.text.sentences import sentence_spans

from .kept import kept_verifier
from .verdicts import PLAIN_SUITES, show, verdict_counts

DOCUMENT_WORDS, PASSAGE_WORDS, LONGEST_WORDS = (600, 3000), (150, 400), 10_000


def documents(texts: Sequence[str], words: tuple[int, int], rng: random.Random) -> Iterator[list[str]]:
    """No text serves twice."""
    paragraphs, wanted = [], rng.randint(*words)
    for text in rng.sample(texts, len(texts)):
        paragraphs.append(text)
        if sum(len(paragraph.split()) for paragraph in paragraphs) >= wanted:
            yield paragraphs
            paragraphs, wanted = [], rng.randint(*words)


def first_sentences(text: str, words: int) -> str:
    ends = (end for _, end in sentence_spans(text) if len(text[:end].split()) >= words)
    return text[: next(ends, None)].strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    verifier, rng, groups = kept_verifier(options.model), random.Random(0), read_humans(options.dev).values()
    pairs = [pair for name in PLAIN_SUITES for pair in read_labelled_pairs(options.dev / "pairs" / name)]
    machines = [machine for _, machine, _ in pairs if len(machine.split()) >= PASSAGE_WORDS[0]]
    hosts = [each for texts in groups for each in documents(texts, DOCUMENT_WORDS, rng)]
    longest = [each for texts in groups for each in documents(texts, (LONGEST_WORDS, LONGEST_WORDS), rng)]

    mixed, shares = [], []
    for paragraphs, machine in zip(hosts, rng.sample(machines, len(hosts)), strict=True):
        passage, place = (
            first_sentences(machine, rng.randint(*PASSAGE_WORDS)),
            rng.randint(0, len(paragraphs)),
        )
        mixed.append("\n\n".join([*paragraphs[:place], passage, *paragraphs[place:]]))
        shares.append(len(passage) / len(mixed[-1]))
    kinds = {
        "human, 600 to 3,000 words": list(map("\n\n".join, hosts)),
        "human, 10,000 words": list(map("\n\n".join, longest)),
        "with a machine passage of 150 to 400 words": mixed,
    }
    show("Long documents", verdict_counts(verifier, kinds))
    found = [result.machine_share or 0 for result in verifier.check_all(mixed)]
    errors = [abs(given - true) for given, true in zip(found, shares, strict=True)]
    among_flagged = fmean(error for error, given in zip(errors, found, strict=True) if given)
    print(f"Mean error of machine_share: {fmean(errors):.3f}; {among_flagged:.3f} among the flagged.")
    print(f"The true share is {fmean(shares):.3f} on average.")


if __name__ == "__main__":
    main()
