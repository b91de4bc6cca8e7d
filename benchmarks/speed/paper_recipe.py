"""Runs `--recipe paper` from training to answers, cut down: what it costs, not how accurate it is in full."""

import argparse
import json
import math
import re
import sys
import tempfile
from itertools import islice, pairwise
from pathlib import Path
from time import monotonic

import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks import processes
from benchmarks.tables import markdown
from verifier.detectors.paper.detector import PaperSettings
from verifier.detectors.paper.perplexity import AuthorialModels
from verifier.documents.jsonl import read_records
from verifier.pan.evaluate import evaluate_files
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware

STAGE = re.compile(r"Stage \d+ of \d+: (.+)")
GIGABYTE = 1e9
PERPLEXITY_TOLERANCE = 1e-3


def run_verifier(*arguments: object) -> tuple[processes.Cost, dict[str, float]]:
    """Also the seconds of each stage that the command announced. Its messages are passed on."""
    starts = [("start-up and reading the corpus", monotonic())]

    def on_line(line: str) -> None:
        print(line, end="", file=sys.stderr, flush=True)
        if stage := STAGE.match(line):
            starts.append((stage[1], monotonic()))

    cost = processes.measure(["-m", "verifier", *arguments], on_line=on_line)
    return cost, {name: end - start for (name, start), (_, end) in pairwise([*starts, ("", monotonic())])}


def write_first_pairs(dev: Path, suite: str, count: int, folder: Path) -> tuple[Path, Path]:
    """The suite's first `count` pairs, and their truth."""
    pairs = [record.fields for record in islice(read_records(dev / "pairs" / suite / "dataset.jsonl"), count)]
    truth = {
        record.fields["id"]: record.fields for record in read_records(dev / "pairs" / f"{suite}-truth.jsonl")
    }
    files = folder / "pairs.jsonl", folder / "truth.jsonl"
    for file, lines in zip(files, (pairs, [truth[pair["id"]] for pair in pairs]), strict=True):
        file.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return files


@torch.no_grad()
def perplexities_beside_stock(folder: ModelFolder, text: str) -> tuple[float, float]:
    """Ours, and that of unmodified transformers, under the first author's weights."""
    settings = folder.settings(PaperSettings)
    weights = folder.tensors(settings.author_files[0])
    text = text[:1000]  # within one window, which is all that the stock model reads
    ours = AuthorialModels(settings.language_model, Hardware()).perplexity_arrays([text], [weights]).item()
    stock = AutoModelForCausalLM.from_pretrained(settings.language_model.folder())
    stock.load_state_dict(weights | {"lm_head.weight": weights["transformer.wte.weight"]})
    ids = AutoTokenizer.from_pretrained(settings.language_model.folder())(text, return_tensors="pt").input_ids
    return ours, math.exp(stock(ids, labels=ids).loss.item())


def measure(options: argparse.Namespace, scratch: Path) -> None:
    pairs, truth = write_first_pairs(options.dev, options.suite, options.pairs, scratch)
    model, answers = options.keep or scratch / "model", scratch / "answers"
    budget = "--texts", options.texts, "--epochs", options.epochs
    device = "--device", options.device
    training, stages = run_verifier(
        "train", options.corpus, "--out", model, "--recipe", "paper", *budget, *device
    )
    scoring, _ = run_verifier("predict", pairs, answers, "--model", model, *device)
    folder = ModelFolder.open(model)
    ours, stock = perplexities_beside_stock(folder, next(read_records(pairs)).fields["text1"])

    rows = {
        "authors": len(folder.settings(PaperSettings).authors),
        **{f"train: {stage}": f"{seconds:,.0f} s" for stage, seconds in stages.items()},
        "train: in all": f"{training.seconds:,.0f} s",
        "train: peak memory": f"{training.peak_gb:.1f} GB",
        "size on disk": f"{sum(file.stat().st_size for file in model.iterdir()) / GIGABYTE:.2f} GB",
        f"predict: {options.pairs} {options.suite} pairs": f"{scoring.seconds:,.0f} s",
        "predict: peak memory": f"{scoring.peak_gb:.1f} GB",
        **evaluate_files(answers, truth),
        "perplexity, ours and stock": f"{ours:.5f} and {stock:.5f}",
    }
    print(
        markdown(
            pd.Series(rows, name="measured").to_frame(), f"--texts {options.texts} --epochs {options.epochs}"
        )
    )
    print("Fitted on:", json.dumps(folder.manifest.training))
    if abs(ours - stock) > PERPLEXITY_TOLERANCE:
        sys.exit(f"The perplexities differ by more than {PERPLEXITY_TOLERANCE}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("dev", type=Path, help="holds pairs/SUITE/dataset.jsonl and pairs/SUITE-truth.jsonl")
    parser.add_argument("--texts", type=int, default=100, help="the training budget")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--suite", default="news")
    parser.add_argument("--pairs", type=int, default=6, help="how many of the suite's pairs to score")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--keep", type=Path, help="leave the model in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options, Path(scratch))


if __name__ == "__main__":
    main()
