"""`score-shards` with two workers against `predict`, on the same texts and the same two cores."""

import argparse
import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

import pandas as pd

from benchmarks.processes import measure
from benchmarks.suites import read_suite, suites_in
from benchmarks.tables import markdown
from verifier.documents.jsonl import read_records

WORKERS = 2
SHARDS = 8


def write_input(folder: Path, texts: Sequence[str]) -> None:
    """As one file and as shards, in the same order."""
    lines = [json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts)]
    (folder / "shards").mkdir(parents=True)
    (folder / "dataset.jsonl").write_text("".join(lines))
    for shard in range(SHARDS):
        own = lines[shard * len(lines) // SHARDS : (shard + 1) * len(lines) // SHARDS]
        (folder / "shards" / f"{shard}.jsonl").write_text("".join(own))


def run_both(folder: Path, texts: Sequence[str], options: Sequence[object]) -> pd.Series:
    """The seconds that each whole command takes."""
    write_input(folder, texts)
    commands = {
        "predict": [folder, folder / "predict"],
        "score-shards": [folder / "shards", "--out", folder / "score-shards", "--workers", WORKERS],
    }
    return pd.Series(
        {name: measure(["-m", "verifier", name, *own, *options]).seconds for name, own in commands.items()}
    )


def largest_difference(folder: Path) -> float:
    files = folder / "predict" / "answers.jsonl", folder / "score-shards" / "scores.jsonl"
    rows = zip(*map(read_records, files), strict=True)
    return max(abs(first.fields["label"] - second.fields["score"]) for first, second in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder corpus/dev")
    parser.add_argument("--texts", type=int, default=1200)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:WORKERS]
    os.sched_setaffinity(0, cores)
    cases = (case for suite in suites_in(arguments.corpus) for case in read_suite(suite)[0])
    texts = Random(0).sample(sorted({text for case in cases for text in case.texts}), arguments.texts)
    options = ["--device", "cpu", *(["--model", arguments.model] if arguments.model else [])]

    with tempfile.TemporaryDirectory() as scratch:
        # A few of the same texts, cut short, so that nearly all of the time is start-up.
        start_up = run_both(Path(scratch, "few"), [text[:200] for text in texts[: 4 * SHARDS]], options)
        whole = run_both(Path(scratch, "all"), texts, options)
        difference = largest_difference(Path(scratch, "all"))
    speed = len(texts) / (whole - start_up)
    columns = {
        "seconds": whole.map("{:.1f}".format),
        "of which start-up": start_up.map("{:.1f}".format),
        "texts/s after start-up": speed.map("{:.2f}".format),
        "against predict, after start-up": (speed / speed["predict"]).map("{:.0%}".format),
        "against predict, in all": (whole["predict"] / whole).map("{:.0%}".format),
    }
    print(markdown(pd.DataFrame(columns), f"{len(texts):,} texts, cores: {len(cores)}"))
    print(f"The scores differ by at most {difference:.1g}.")


if __name__ == "__main__":
    main()
