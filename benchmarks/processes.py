"""Time and peak memory of a whole process."""

import json
import os
import resource
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from time import perf_counter
from typing import NamedTuple

# Linux counts mapped files and untouched reservations too, so this is well above the peak that is reported.
MEMORY_CAP_BYTES = 6 * 2**30


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(
    arguments: Sequence[object],
    cpu_cap: int | None = None,
    folder: Path | None = None,
    on_line: Callable[[str], object] = len,
) -> Cost:
    """Runs Python in `folder`. With `cpu_cap`, in seconds, its memory is capped too.

    A child's peak memory starts from its parent's, so call this before loading a model.
    """

    def cap() -> None:
        if cpu_cap:
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_cap, cpu_cap))
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))

    start, last_lines = perf_counter(), deque(maxlen=20)
    command = [sys.executable, *map(str, arguments)]
    with Popen(command, stdout=PIPE, stderr=STDOUT, text=True, cwd=folder, preexec_fn=cap) as process:
        for line in process.stdout:
            last_lines.append(line)
            on_line(line)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} ended with status {status}: {''.join(last_lines)}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)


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
