"""The one test that starts Ray."""

import ipaddress
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec

import dying_worker
import psutil
import pytest
from toy import toy_text

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the extra ray")


def write_shards(folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder.mkdir()
    documents = []
    for shard in range(12):
        ids = [5 * shard + row for row in range(5)]
        rows = [
            {"id": str(key) if shard % 3 else key, "text": toy_text(("human", "alpha")[key % 2], key, 2)}
            for key in ids
        ]
        if shard == 7:
            rows[2]["text"] = "STOP"
        if shard % 2:
            pq.write_table(pa.Table.from_pylist(rows), folder / f"{shard:02}.parquet")
        else:
            (folder / f"{shard:02}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        documents.append(rows)
    return documents


def watch(run):
    """Until `run` ends, collects its processes and every address of their sockets."""
    processes, addresses = set(), set()
    deadline = time.monotonic() + 600
    try:
        while run.poll() is None and time.monotonic() < deadline:
            with suppress(psutil.Error):
                for process in [run, *run.children(recursive=True)]:
                    processes.add(process)
                    for socket in process.net_connections():
                        addresses |= {end.ip for end in (socket.laddr, socket.raddr) if end}
            time.sleep(1)
    finally:
        if run.poll() is None:
            run.terminate()
        run.wait()
    return processes, {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_a_killed_worker_loses_and_repeats_nothing(toy_model, toy_verifier, tmp_path):
    shards = write_shards(tmp_path / "in")
    command = [sys.executable, dying_worker.__file__, "score-shards", "in", "--out", "out", "--workers", "2"]
    with (tmp_path / "stderr").open("w") as stderr:
        run = psutil.Popen(
            [*command, "--model", str(toy_model), "--device", "cpu"],
            cwd=tmp_path,
            # Ray lowers its workers' priority, which starves them on a busy machine.
            env=os.environ | {"LOADS_FILE": str(tmp_path / "loads"), "RAY_worker_niceness": "0"},
            stdout=subprocess.DEVNULL,
            stderr=stderr,
        )
        processes, addresses = watch(run)
    assert run.returncode == 0, (tmp_path / "stderr").read_text()

    loads = (tmp_path / "loads").read_text().split()
    assert (tmp_path / "killed").exists()
    assert len(loads) == len(set(loads)) == 3  # two workers and a replacement, one model each

    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["scores.jsonl"]
    answers = [json.loads(line) for line in (tmp_path / "out/scores.jsonl").read_text().splitlines()]
    assert [answer["id"] for answer in answers] == [row["id"] for rows in shards for row in rows]
    expected = [score for rows in shards for score in toy_verifier.score([row["text"] for row in rows])]
    assert [answer["score"] for answer in answers] == pytest.approx(expected, rel=1e-5)

    assert addresses
    assert all(address.is_loopback for address in addresses), addresses
    psutil.wait_procs(list(filter(is_alive, processes)), timeout=5)
    assert not list(filter(is_alive, processes))
