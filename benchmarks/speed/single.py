"""One text or pair at a time: how long it takes, and how far its answer lies from that in a batch."""

import argparse
from pathlib import Path
from statistics import median

from benchmarks.speed.throughput import distinct_news, seconds_for
from benchmarks.suites import read_suite
from verifier.cli.options import load_verifier

WORDS, TEXTS, PAIRS = 300, 40, 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with pairs/news and pairs/short")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    verifier = load_verifier(options.model, options.device)
    long = [words[:WORDS] for text in distinct_news(options.dev) if len(words := text.split()) >= WORDS]
    seconds = median(seconds_for(verifier.score, [" ".join(words)]) for words in long[:TEXTS])
    print(f"One text of {WORDS} words takes {1000 * seconds:.1f} ms at the median.")
    for suite in ("short", "news"):
        pairs = [case.texts for case in read_suite(options.dev / "pairs" / suite)[0]][:PAIRS]
        together = zip(pairs, verifier.compare_all(pairs), strict=True)
        moved = max(abs(verifier.compare(*pair) - answer) for pair, answer in together)
        print(f"Alone, the answers to {len(pairs)} pairs of {suite} move by {moved:.4f} at most.")


if __name__ == "__main__":
    main()
