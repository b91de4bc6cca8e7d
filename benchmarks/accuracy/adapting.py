"""Adapts on half the topics of one suite, and measures on its other half and on the other suites.

The models are a demonstration: they were fitted on a suite, so none of them may be shipped.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd

from benchmarks.cache import FOLDER
from benchmarks.suites import read_labelled_pairs, suites_in
from benchmarks.tables import markdown
from verifier.pan.metrics import pan_metrics, rank_score
from verifier.runtime.folder import MANIFEST, ModelFolder
from verifier.train.data.corpus import read_corpora

from .kept import kept_verifier

Pair = tuple[str, str]  # the human text, then the machine one
TIMED_SOURCE, TIMED_TOPICS = "outfox.jsonl.gz", 500


def halves(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Pairs that share a human text are one topic."""
    topics = sorted({human for human, _ in pairs})
    first = set(random.Random(0).sample(topics, len(topics) // 2))
    return [[pair for pair in pairs if (pair[0] in first) == wanted] for wanted in (True, False)]


def write_corpus(folder: Path, pairs: Iterable[Pair]) -> Path:
    rows = (
        {"text": text, "label": label, "topic": joblib.hash(pair[0])}
        for pair in pairs
        for label, text in enumerate(pair)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (file := folder / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


def make(command: str, corpus: Path, model: Path | None = None) -> Path:
    out = corpus.with_name(command)
    if not (out / MANIFEST).exists():
        start = ["--model", model] if model else []
        subprocess.run([sys.executable, "-m", "verifier", command, corpus, "--out", out, *start], check=True)
    return out


def measure(model: Path | None, own: Sequence[Pair], others: dict[str, list[Pair]]) -> dict[str, str]:
    verifier = kept_verifier(model)

    def figures(pairs: Sequence[Pair]) -> tuple[int, float]:
        """Every second pair is turned round, so that both answers occur."""
        truth = [number % 2 for number in range(len(pairs))]
        answers = verifier.compare_all(p[::-1] if its else p for p, its in zip(pairs, truth, strict=True))
        wrong = sum((answer > 0.5) != its for answer, its in zip(answers, truth, strict=True))
        return wrong, pan_metrics(truth, answers)["mean"]

    wrong, mean = figures(own)
    means = {name: figures(pairs)[1] for name, pairs in others.items()}
    return {
        "other half: pairs ranked wrongly": f"{wrong} of {len(own)}",
        "other half: PAN's mean": f"{mean:.3f}",
        **{name: f"{its:.3f}" for name, its in means.items()},
        "**rank score of the other suites**": f"{rank_score(means.values()):.3f}",
    }


def demonstrate(options: argparse.Namespace) -> None:
    suites = {
        suite.name: [pair[:2] for pair in read_labelled_pairs(suite)]
        for suite in suites_in(options.corpus / "dev")
    }
    fitted, own = halves(suites.pop(options.suite))[:: -1 if options.swap else 1]
    others = {name: pairs[: options.limit] for name, pairs in suites.items()}
    key = joblib.hash([fitted, ModelFolder.open(options.model).fingerprint])
    corpus = write_corpus(Path(FOLDER) / "adapting" / key, fitted)
    models = {"starting": options.model, "adapted": make("adapt", corpus, options.model)}
    if not options.no_train:
        models["trained from nothing"] = make("train", corpus)
    table = pd.DataFrame({name: measure(model, own, others) for name, model in models.items()})
    print(markdown(table, f"fitted on {len(fitted)} pairs of {options.suite}"))


def time_a_thousand(options: argparse.Namespace) -> None:
    samples = read_corpora([options.corpus / "train" / TIMED_SOURCE])
    machine_on = {sample.topic: sample.text for sample in samples if sample.is_machine}
    pairs = [(s.text, machine_on[s.topic]) for s in samples if not s.is_machine and s.topic in machine_on]
    texts = [text for pair in pairs[:TIMED_TOPICS] for text in pair]
    with TemporaryDirectory() as scratch:
        corpus, started = write_corpus(Path(scratch), pairs[:TIMED_TOPICS]), time.monotonic()
        make("adapt", corpus, options.model)
        minutes = (time.monotonic() - started) / 60
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{len(texts):,} texts of {words:.0f} words: {minutes:.1f} minutes on {joblib.cpu_count()} cores.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train/ and dev/")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--suite", default="base-models")
    parser.add_argument("--limit", type=int, help="pairs of each other suite")
    parser.add_argument(
        "--swap", action="store_true", help="fit on the second half, and measure on the first"
    )
    parser.add_argument("--no-train", action="store_true", help="leave out training from nothing")
    parser.add_argument("--time", action="store_true", help="only time the command on a thousand essays")
    options = parser.parse_args()
    (time_a_thousand if options.time else demonstrate)(options)


if __name__ == "__main__":
    main()
