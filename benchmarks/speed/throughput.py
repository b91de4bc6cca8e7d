"""Throughput beside other detectors and the machine's peak."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import pandas as pd
import torch
from transformers import AutoModelForCausalLM

from benchmarks.peers.networks import BINOCULARS, FAST_DETECTGPT, OPENAI, NeuralPeer
from benchmarks.peers.peak import matrix_peak, operations
from verifier.api import Verifier
from verifier.pan.cases import Dataset
from verifier.runtime.base_models import DISTILGPT2, GPT2
from verifier.runtime.hardware import Hardware, use_granted_cores
from verifier.runtime.windows import cut_windows, tokenise

Run = Callable[[Sequence[str]], object]
PUBLISHED_AUTHORS = 13
ROUNDS = 2
# A GPU reads the news texts in a fraction of a second.
COPIES = {"cpu": 1, "cuda": 40}
# The published recipe is so slow that a usual turn would hold only a few words.
RECIPE, RECIPE_TURNS = "published recipe", 6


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


def has_native_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    limited = torch.backends.cpu.get_cpu_capability() == "AVX2"
    return not limited and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))


def peers(hardware: Hardware) -> Iterator[tuple[str, Callable[[], Run]]]:
    """Each with what loads it. Where bfloat16 is emulated, float32 is a peer's best."""
    detector = partial(NeuralPeer, OPENAI, hardware)
    yield RECIPE, lambda: published_recipe(hardware.device, detector())
    yield "OpenAI detector, float32", detector
    zero_shot = {"Fast-DetectGPT": FAST_DETECTGPT, "Binoculars": BINOCULARS}
    native = has_native_bfloat16(hardware.device)
    for name, method in ({"OpenAI detector": OPENAI} | zero_shot).items():
        peer = partial(NeuralPeer, method, hardware)
        yield f"{name}, {'' if native else 'emulated '}bfloat16", partial(peer, torch.bfloat16)
        if name in zero_shot and not native:
            yield f"{name}, float32", peer


def seconds_for(run: Run, texts: Sequence[str]) -> float:
    start = perf_counter()
    run(texts)
    return perf_counter() - start


def first_words(texts: Sequence[str], count: int) -> list[str]:
    """The leading texts, cut to `count` words in all, and short enough that each round gets one."""
    sample, left = [], count
    for text in texts:
        if words := text.split()[: min(left, count // ROUNDS)]:
            sample.append(" ".join(words))
            left -= len(words)
    return sample


def sample_within(seconds: float, peer: Run, texts: Sequence[str]) -> list[str]:
    """As much of `texts` as the peer reads in about `seconds`, judged from growing trials."""
    count, available = 4 * ROUNDS, sum(len(text.split()) for text in texts)
    peer(first_words(texts, ROUNDS))
    while (taken := seconds_for(peer, first_words(texts, count))) < seconds / 6 and count < available:
        count *= 3
    return first_words(texts, max(ROUNDS, int(count * seconds / taken)))


def race(name: str, verifier: Verifier, peer: Run, texts: Sequence[str]) -> dict[str, Any]:
    """Both take turns on a share of the texts, so that a slow spell of the machine falls on both."""
    tokens, ours = count_tokens(texts), verifier.score
    seconds: dict[Run, float] = {ours: 0.0, peer: 0.0}
    shares = [texts[turn::ROUNDS] for turn in range(ROUNDS)]
    # A GPU picks its kernels when it first meets each shape.
    warm_ups = shares if verifier.hardware.device == "cuda" else [[texts[0][:40]]]
    for share, run in product(warm_ups, seconds):
        run(share)
    for share, run in product(shares, seconds):
        seconds[run] += seconds_for(run, share)
    return {
        "peer": name,
        "tokens": tokens,
        "peer's tokens/s": tokens / seconds[peer],
        "our tokens/s": tokens / seconds[ours],
        "ratio": seconds[peer] / seconds[ours],
    }


def distinct_news(dev: Path, copies: int = 1) -> list[str]:
    """We read a repeated text only once, which would flatter us."""
    news = dict.fromkeys(text for case in Dataset.open(dev / "pairs" / "news") for text in case.texts)
    return [f"{text} {copy}" if copy else text for copy in range(copies) for text in news]


def count_tokens(texts: Sequence[str]) -> int:
    return sum(map(len, tokenise(DISTILGPT2.tokenizer(), texts)))


def share_of_peak(verifier: Verifier, texts: Sequence[str]) -> str:
    hardware = verifier.hardware
    counted = Verifier(verifier.folder, replace(hardware, workers=1))  # the counter sees one thread
    done = operations(lambda: counted.score(texts), hardware)
    rate, peak = done / seconds_for(verifier.score, texts), matrix_peak(hardware)
    return (
        f"Our linear layers do {done / count_tokens(texts) / 1e6:,.0f} million operations a token, padding "
        f"included. Over the whole time of scoring that is {rate / 1e9:,.0f} billion a second, "
        f"{rate / peak:.0%} of the {hardware.precision} matrix-product peak of {peak / 1e9:,.0f} billion."
    )


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with pairs/news/dataset.jsonl")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seconds", type=float, default=10, help="for which each peer is timed")
    parser.add_argument("--peer", default="", help="race only those whose name holds this")
    options = parser.parse_args()
    use_granted_cores()
    verifier = Verifier.load(options.model, options.device)
    hardware = verifier.hardware
    distinct, races = distinct_news(options.dev, COPIES[hardware.device]), []
    for name, load in peers(hardware):
        if options.peer not in name:
            continue
        peer, seconds = load(), options.seconds * (RECIPE_TURNS if name == RECIPE else 1)
        races.append(race(name, verifier, peer, sample_within(seconds, peer, distinct)))
    instructions = torch.backends.cpu.get_cpu_capability()
    print(f"{hardware.device}, {hardware.precision}, {torch.get_num_threads()} threads, {instructions}")
    print(pd.DataFrame(races).to_markdown(index=False, floatfmt=".1f"), end="\n\n")
    print(share_of_peak(verifier, sample_within(options.seconds / 2, verifier.score, distinct)))


if __name__ == "__main__":
    main()
