"""Time and memory of `verifier predict` at two sizes, ten times apart, on ordinary and on awkward input.

It runs the tests' tiny model, under caps, so that what grows is our own code's cost and not the networks'.
"""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from benchmarks.processes import measure, measure_predict

FOLDER = Path(__file__).parents[2] / "tests" / "formats" / "1"
CPU_CAP_SECONDS = 400
WORDS = ["the ", "river ", "which ", "crucial ", "about ", "uncle ", "they ", "overall. "]

Cases = Callable[[int], Iterable[dict[str, str]]]


def one_text(units: str | list[str]) -> Cases:
    return lambda size: [{"text": "".join(random.Random(0).choices(units, k=size))}]


def pairs(count: int) -> Iterable[dict[str, str]]:
    rng = random.Random(0)
    return ({key: "".join(rng.choices(WORDS, k=8)) for key in ("text1", "text2")} for _ in range(count))


INPUTS: dict[str, tuple[Cases, int]] = {
    "pairs in one file": (pairs, 100_000),
    "words in one text": (one_text(WORDS), 1_000_000),
    "letters in one word": (one_text("abcdefghijklmnopqrstuvwxyz"), 1_000_000),
    "emoji": (one_text("😀🎉👍🌍"), 250_000),
    "punctuation marks": (one_text("!?.,;:()-*_#"), 1_000_000),
    "Chinese characters, no spaces": (one_text("的一是不了人我在有他这中"), 300_000),
}


SCORE = (
    "import sys, verifier; verifier.Verifier.load('default', 'cpu')"
    ".score(f'The river which they crossed, number {n}.' for n in range(int(sys.argv[1])))"
)


def main() -> None:
    def cost(cases: Cases, size: int) -> tuple[float, float]:
        return measure_predict(
            cases(size), ["--model", "default", "--device", "cpu"], CPU_CAP_SECONDS, FOLDER
        )[1:]

    rows = {"1 pair": (None, None, *cost(pairs, 1))}
    for name, (cases, size) in INPUTS.items():
        rows[f"{size:,} {name}"] = (*cost(cases, size // 10), *cost(cases, size))
    scored = (measure(["-c", SCORE, size], CPU_CAP_SECONDS, FOLDER)[1:] for size in (10_000, 100_000))
    rows["100,000 short texts through `Verifier.score`"] = sum(scored, ())
    columns = ["CPU seconds for a tenth", "peak GB for a tenth", "CPU seconds", "peak GB"]
    print(pd.DataFrame(rows, index=columns).T.to_markdown(floatfmt=("", ".1f", ".2f", ".1f", ".2f")))


if __name__ == "__main__":
    main()
