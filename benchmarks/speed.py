"""Throughput beside the published recipe and the OpenAI detector, start-up time, and peak memory."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification

from verifier.api import Verifier
from verifier.base_models import GPT2, OPENAI_DETECTOR
from verifier.cases import Dataset
from verifier.hardware import choose_hardware, use_granted_cores
from verifier.windows import Framing, cut_windows, run_batches, tokenise

from .processes import measure, measure_predict

Run = Callable[[Sequence[str]], object]
PUBLISHED_AUTHORS = 13
STOCK_START = "import torch, transformers; transformers.AutoModelForCausalLM.from_pretrained({!r})"


def openai_detector(device: str) -> Run:
    """Stock transformers in float32, in length-sorted batches, with every token read."""
    model = OPENAI_DETECTOR.network(AutoModelForSequenceClassification).to(device)
    tokenizer, config = OPENAI_DETECTOR.tokenizer(), model.config
    framing = Framing((config.bos_token_id,), (config.eos_token_id,), config.pad_token_id)
    hardware = choose_hardware(device)  # for its batch sizes

    def run(texts: Sequence[str]) -> object:
        windows = cut_windows(tokenizer, texts, 510)
        batches = run_batches(lambda batch: model(batch.ids, batch.mask).logits, windows, framing, hardware)
        return torch.cat([logits for _, logits in batches]).cpu()

    return run


def published_recipe(device: str, extractor: Run) -> Run:
    """13 float32 GPT-2 passes and one of RoBERTa. One GPT-2 stands for all, as each takes as long."""
    model, tokenizer = GPT2.network(AutoModelForCausalLM, use_cache=False).to(device), GPT2.tokenizer()

    def run(texts: Sequence[str]) -> object:
        for window in cut_windows(tokenizer, texts, model.config.n_positions):
            ids = torch.from_numpy(window.tokens)[None].to(device)
            for _ in range(PUBLISHED_AUTHORS):
                model(ids, labels=ids).loss.item()
        return extractor(texts)

    return run


def race(name: str, ours: Run, peer: Run, texts: Sequence[str], rounds: int) -> dict[str, object]:
    """Both take turns on a share of the texts, so that a slow spell of the machine falls on both."""
    tokens = sum(map(len, tokenise(GPT2.tokenizer(), texts)))
    seconds = {ours: 0.0, peer: 0.0}
    for run in seconds:
        run([texts[0][:200]])
    for turn in range(rounds):
        for run in seconds:
            start = perf_counter()
            run(texts[turn::rounds])
            seconds[run] += perf_counter() - start
    return {
        "peer": name,
        "tokens": tokens,
        "peer's tokens/s": tokens / seconds[peer],
        "our tokens/s": tokens / seconds[ours],
        "ratio": seconds[peer] / seconds[ours],
    }


def command_line(texts: Sequence[str], long_words: int, options: Sequence[object]) -> pd.DataFrame:
    words = " ".join(texts).split()
    short = [{"text": " ".join(words[start : start + 35])} for start in range(0, 300 * 35, 35)]
    long = words[:long_words]
    costs = {
        "`verifier --help`": measure(["-m", "verifier", "--help"])._replace(peak_gb=math.nan),
        "importing transformers and loading GPT-2": measure(["-c", STOCK_START.format(str(GPT2.folder()))]),
        "`predict`, one pair": measure_predict([{"text1": texts[0], "text2": texts[1]}], options),
        "`predict`, 300 texts of 35 words": measure_predict(short, options),
        f"`predict`, one text of {len(long):,} words": measure_predict([{"text": " ".join(long)}], options),
    }
    return pd.DataFrame(costs, index=["seconds", "CPU seconds", "peak GB"]).T


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with pairs/news/dataset.jsonl")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--texts", type=int, default=60, help="for the OpenAI detector; a third for the recipe"
    )
    parser.add_argument("--long-words", type=int, default=50_000)
    options = parser.parse_args()
    texts = [text for case in Dataset.open(options.dev / "pairs" / "news") for text in case.texts]

    passed_on = ["--device", options.device, *(["--model", options.model] if options.model else [])]
    print(command_line(texts, options.long_words, passed_on).to_markdown(floatfmt=".2f"), end="\n\n")

    use_granted_cores()
    verifier = Verifier.load(options.model, options.device)
    device = verifier.hardware.device
    detector = openai_detector(device)
    timed = texts[: options.texts]
    races = [
        race("published recipe", verifier.score, published_recipe(device, detector), timed[::3], rounds=2),
        race("OpenAI detector", verifier.score, detector, timed, rounds=2),
    ]
    instructions = torch.backends.cpu.get_cpu_capability()
    print(f"{device}, {verifier.hardware.precision}, {torch.get_num_threads()} threads, {instructions}")
    print(pd.DataFrame(races).to_markdown(index=False, floatfmt=".1f"))


if __name__ == "__main__":
    main()
