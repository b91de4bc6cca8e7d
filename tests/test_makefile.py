"""A fresh clone's first make, with stand-ins for pip and the machine."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")
SOURCES = {"--index-url": "PyTorch's index", "+cpu": "pip's own", "-r requirements.txt": "the rest"}


@pytest.mark.parametrize(
    ("system", "has_gpu", "found_with", "asked"),
    [
        ("Linux", False, "+cpu", ["pip's own", "the rest"]),
        ("Linux", False, "--index-url", ["pip's own", "PyTorch's index", "the rest"]),
        ("Linux", False, "nowhere", ["pip's own", "PyTorch's index", "the rest"]),
        ("Linux", True, "+cpu", ["the rest"]),
        ("Darwin", False, "+cpu", ["the rest"]),
    ],
)
def test_make_serve_prefers_the_cpu_build_without_a_gpu(tmp_path, system, has_gpu, found_with, asked):
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(Path(__file__).parents[1] / name, tmp_path)
    folder = tmp_path / ".venv" / "bin"
    folder.mkdir(parents=True)
    scripts = {
        "pip": f'echo "$*" >> calls; case "$*" in *{found_with}*|*requirements.txt*) ;; *) exit 1 ;; esac',
        "uname": f"echo {system}",
        "nvidia-smi": f"exit {int(not has_gpu)}",
        "verifier": 'echo "$*" > ran',
    }
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    environment = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    subprocess.run(["make", "serve", "PYTHON=true"], cwd=tmp_path, env=environment, check=True)

    calls = (tmp_path / "calls").read_text().splitlines()
    assert [next(SOURCES[mark] for mark in SOURCES if mark in call) for call in calls] == asked
    assert (tmp_path / "ran").read_text() == "serve\n"
