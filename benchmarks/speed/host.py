"""The host's share of scoring on a GPU: all of `score`, with a GPU's batches and the networks stubbed."""

import argparse
import gc
import threading
from dataclasses import replace
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import psutil
import torch

from benchmarks.speed.throughput import count_tokens, distinct_news
from verifier.api import Verifier
from verifier.chunks import CHUNK_CHARACTERS
from verifier.detectors.fused.authorial import STATISTICS
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import GPU, MAX_CLEANERS
from verifier.runtime.windows import Batch

CORES = 16


def stub_networks(verifier: Verifier) -> None:
    """What a GPU would compute becomes a tensor of the right shape."""
    signals = verifier.model.detector.signals
    reader, width = signals.authorial, len(STATISTICS) + len(signals.settings.authors)
    reader.language_model.forward = lambda batch: None
    reader._token_readings = lambda batch, _: torch.zeros(len(batch.windows), 1, width)

    def two_distances(batch: Batch, _: object) -> torch.Tensor:
        return torch.zeros(len(batch.windows), 2)

    for branch in signals.settings.extractors:
        kernel = signals.kernels[branch]
        kernel.extractor.token_states = lambda batch: []
        kernel.extractor.window_features = two_distances
        kernel.references.distances = lambda features: features


def cpu_seconds() -> tuple[float, float, float]:
    """So far: under this process's interpreter lock, in its tokenizers' threads, and in the cleaners."""
    process, python_threads = psutil.Process(), {thread.native_id for thread in threading.enumerate()}
    native = sum(sum(thread[1:]) for thread in process.threads() if thread.id not in python_threads)
    return process_time() - native, native, sum(sum(child.cpu_times()[:2]) for child in process.children())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with pairs/news/dataset.jsonl")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--copies", type=int, default=20, help="of the news texts, each made distinct")
    options = parser.parse_args()
    texts = distinct_news(options.dev, options.copies)

    torch.set_num_threads(1)
    verifier = Verifier(ModelFolder.open(options.model), replace(GPU, device="cpu", cleaners=1))
    verifier.chunk_characters = CHUNK_CHARACTERS["cuda"]
    stub_networks(verifier)
    gc.freeze()  # as the commands do
    verifier.score(texts[: len(texts) // 4])  # starts the cleaner
    millions, before, start = count_tokens(texts) / 1e6, cpu_seconds(), perf_counter()
    verifier.score(texts)
    here = millions / (perf_counter() - start)
    serial, tokenising, cleaning = np.subtract(cpu_seconds(), before) / millions
    # As if nothing overlapped, which holds for `predict` and is too careful for a long `score`.
    seconds = serial + tokenising / CORES + cleaning / MAX_CLEANERS
    print(
        f"{len(texts):,} texts, {millions:.1f} million tokens, at {here:.2f} million a second here.\n"
        f"CPU seconds for a million tokens: {serial:.2f} that one core must do, "
        f"{tokenising:.2f} tokenising, {cleaning:.2f} cleaning.\n"
        f"{CORES} such cores would allow {1 / seconds:.2f} million tokens a second."
    )


if __name__ == "__main__":
    main()
