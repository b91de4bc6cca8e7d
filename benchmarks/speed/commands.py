"""Whole commands, start-up included: time and peak memory, on small and large inputs and on busy cores."""

import argparse
import gzip
import json
import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import Popen, check_output
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.processes import Cost, measure, measure_predict

STOCK_START = "import sys, transformers; transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1])"
FIND_GPT2 = "from verifier.runtime.base_models import GPT2; print(GPT2.folder())"
DOCUMENTS = 100


@contextmanager
def busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            spinner = stack.enter_context(Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, [core])
        yield


def measure_check(texts: Sequence[str], options: Sequence[object]) -> Cost:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "texts.jsonl")
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return measure(["-m", "verifier", "check", file, "--html", file.with_suffix(".html"), *options])


def read_texts(corpus: Path) -> tuple[list[str], list[str]]:
    """English news, and Russian. Importing verifier here would raise every child's peak memory."""
    pairs = map(json.loads, (corpus / "dev/pairs/news/dataset.jsonl").read_text("utf-8").splitlines())
    with gzip.open(corpus / "train/ru_arena.jsonl.gz") as rows:
        russian = [json.loads(row)["text"] for row in rows]
    return list(dict.fromkeys(pair[key] for pair in pairs for key in ("text1", "text2"))), russian


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train/ and dev/")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--long-words", type=int, default=50_000)
    given = parser.parse_args()
    options = ["--device", given.device, *(["--model", given.model] if given.model else [])]
    english, russian = read_texts(given.corpus)
    words, documents = " ".join(english).split(), english[:DOCUMENTS]
    long = words[: given.long_words]

    def predict(texts: Sequence[str]) -> Cost:
        return measure_predict([{"text": text} for text in texts], options)

    predict(english[:1] + russian[:1])  # so that the weights are in the system's cache for every row
    stock_start = ["-c", STOCK_START, check_output([sys.executable, "-c", FIND_GPT2], text=True).strip()]
    measure(stock_start)
    costs = {
        "`verifier --help`": measure(["-m", "verifier", "--help"])._replace(peak_gb=math.nan),
        "Importing transformers and loading GPT-2": measure(stock_start),
        "`predict`, one text": predict(english[:1]),
        "`check --html`, one text": measure_check(english[:1], options),
        "`predict`, 300 texts of 35 words": predict([" ".join(words[35 * n :][:35]) for n in range(300)]),
        f"`predict`, one text of {len(long):,} words": predict([" ".join(long)]),
        "`predict`, 20 English and 20 Russian texts": predict(english[:20] + russian[:20]),
        f"`check --html`, {DOCUMENTS} news texts": measure_check(documents, options),
        "`predict`, the same": predict(documents),
    }
    with busy_cores():
        costs["The same, beside a busy process on each core"] = predict(documents)
    print(pd.DataFrame(costs, index=["seconds", "CPU seconds", "peak GB"]).T.to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
