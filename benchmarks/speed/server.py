"""`verifier serve` on loopback: latency when idle, throughput with many clients, and memory over time."""

import argparse
import json
import os
import random
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen
from time import perf_counter

import httpx
import psutil

from benchmarks.suites import read_humans
from verifier.cli.options import load_verifier

TINY = Path(__file__).parents[2] / "tests" / "formats" / "3"
TINY_OPTIONS = ["--model", "default", "--calibration", "calibration.json", "--false-alarm-rate", "0.05"]
WORDS, CLIENTS, ROUNDS = 300, 16, 2
PARTS = ("speed", "memory")


@contextmanager
def started(options: Sequence[str], folder: Path | None = None) -> Iterator[tuple[httpx.Client, int]]:
    """A client of a new server, and the server's process id. Any refusal stops the benchmark."""
    command = [sys.executable, "-m", "verifier", "serve", "--port", "0", "--no-browser", *options]
    environment = {name: value for name, value in os.environ.items() if name != "VERIFIER_TOKEN"}
    with Popen(command, stdout=PIPE, text=True, cwd=folder, env=environment) as server:
        try:
            if not (address := re.search(r"http://\S+", server.stdout.readline())):
                raise SystemExit("The server did not start.")
            hooks = {"response": [httpx.Response.raise_for_status]}
            with httpx.Client(base_url=address[0], timeout=600, trust_env=False, event_hooks=hooks) as client:
                yield client, server.pid
        finally:
            server.terminate()


def seconds_for(client: httpx.Client, path: str, texts: Sequence[str], clients: int = 1) -> float:
    """Each request holds one text."""
    start = perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(lambda text: client.post(path, json={"texts": [text]}), texts))
    return perf_counter() - start


def speed(dev: Path, count: int, model: Path | None, device: str) -> None:
    openings = [text.split()[:WORDS] for group in read_humans(dev).values() for text in group]
    distinct = dict.fromkeys(" ".join(words) for words in openings if len(words) == WORDS)
    texts = random.Random(0).sample(list(distinct), count)
    verifier = load_verifier(model, device)
    verifier.score(texts[:1])
    with started(["--device", device, *(["--model", str(model)] if model else [])]) as (client, _):
        waits = [seconds_for(client, "/v1/check", [text]) for text in texts[: max(count // 3, 1)]]
        print(f"One text of {WORDS} words, idle: {1000 * median(waits):.0f} ms at the median of {len(waits)}")
        seconds = dict.fromkeys(["score", "/v1/score", "/v1/check"], 0.0)
        for turn in range(ROUNDS):  # in turns, so that a change in the machine's load falls on all alike
            start = perf_counter()
            verifier.score(texts[turn::ROUNDS])
            seconds["score"] += perf_counter() - start
            for path in list(seconds)[1:]:
                seconds[path] += seconds_for(client, path, texts[turn::ROUNDS], CLIENTS)
    for name, taken in seconds.items():
        how = "in batches" if name == "score" else f"{CLIENTS} clients, no error"
        print(f"{name}, {how}: {count / taken:.2f} texts a second, {seconds['score'] / taken:.0%} of score's")


def memory(requests: int) -> None:
    """The tests' tiny model reads a new text each time, which comes as JSON, as a file or from the page."""
    words = json.loads((TINY / "expected.json").read_text())["texts"][0].split()

    def send(number: int) -> None:
        text = " ".join(random.Random(number).choices(words, k=50))
        if number % 3 == 0:
            client.post("/v1/check", json={"texts": [text]})
        elif number % 3 == 1:
            client.post("/v1/files", files={"files": (f"{number}.txt", text)})
        else:
            client.post("/page/text", json={"text": text})

    step = max(requests // 10, 1)
    with (
        started([*TINY_OPTIONS, "--device", "cpu"], TINY) as (client, pid),
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        for done in range(step, requests + 1, step):
            list(pool.map(send, range(done - step, done)))
            print(
                f"After {done:,} requests: {psutil.Process(pid).memory_info().rss / 1e6:.1f} MB", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with humans.jsonl")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--texts", type=int, default=128)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    if arguments.only != "memory":
        speed(arguments.dev, arguments.texts, arguments.model, arguments.device)
    if arguments.only != "speed":
        memory(arguments.requests)


if __name__ == "__main__":
    main()
