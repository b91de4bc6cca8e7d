"""Time and peak memory of a whole process."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

# Linux counts mapped files and untouched reservations too, so this is well above the peak that is reported.
MEMORY_CAP_BYTES = 6 * 2**30


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(arguments: Sequence[object], cpu_cap: int | None = None, folder: Path | None = None) -> Cost:
    """Runs Python in `folder`. With `cpu_cap`, in seconds, its memory is capped too.

    A child's peak memory starts from its parent's, so call this before loading a model.
    """

    def cap() -> None:
        if cpu_cap:
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_cap, cpu_cap))
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))

    with tempfile.TemporaryFile("w+") as log:
        start = perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=log, stderr=log, cwd=folder, preexec_fn=cap
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        if status:
            log.seek(0)
            raise RuntimeError(f"{arguments} ended with status {status}: {log.read()[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def measure_predict(
    cases: Iterable[dict[str, str]],
    options: Sequence[object],
    cpu_cap: int | None = None,
    folder: Path | None = None,
) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "dataset.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": number, **case}) + "\n" for number, case in enumerate(cases))
        return measure(
            ["-m", "verifier", "predict", scratch, Path(scratch, "out"), *options], cpu_cap, folder
        )
