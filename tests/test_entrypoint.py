"""The entry point from a checkout, and the scripts that the image's build runs."""

import json
import os
import runpy
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from verifier.runtime.base_models import FILES

REPOSITORY = Path(__file__).parents[1]
ENTRYPOINT = REPOSITORY / "entrypoint.sh"
FIRST_PROCESS = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]


def with_verifier(folder, script):
    """An environment whose `verifier` command is this shell script."""
    (folder / "bin").mkdir()
    (folder / "bin" / "verifier").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin" / "verifier").chmod(0o755)
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("inputDataset", "outputDir")
    }
    return inherited | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize(
    "command",
    [
        [ENTRYPOINT, "my input", "my output"],
        [ENTRYPOINT, "my input/dataset.jsonl", "my output"],
        ["env", "inputDataset=my input", "outputDir=my output", ENTRYPOINT],
    ],
    ids=["folder", "file", "environment"],
)
def test_scores_from_any_folder_beside_tiras_hidden_file(tmp_path, command):
    real_command_line = shlex.join([sys.executable, str(REPOSITORY / "tests" / "fake_scorer.py")])
    environment = with_verifier(tmp_path, f'exec {real_command_line} "$@"')
    source, out = tmp_path / "my input", tmp_path / "my output"
    source.mkdir()
    out.mkdir()
    (source / "dataset.jsonl").write_text('{"id": "a", "text1": "One.", "text2": "Two."}\n')
    (out / ".tracking-results.yml").write_text("kept")

    subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    (answers,) = out.glob("*.jsonl")
    assert json.loads(answers.read_text()).keys() == {"id", "is_human"}
    assert (out / ".tracking-results.yml").read_text() == "kept"


def test_arguments_outrank_the_environment_and_the_exit_code_comes_back(tmp_path):
    environment = with_verifier(tmp_path, 'printf "%s|" "$@"; exit 3') | {
        "inputDataset": "x",
        "outputDir": "y",
    }
    done = subprocess.run([ENTRYPOINT, "a *", "$b", "--resume"], env=environment, capture_output=True)
    assert (done.returncode, done.stdout) == (3, b"predict|a *|$b|--resume|")


def test_the_output_folder_stands_in_for_an_unusable_temporary_one(tmp_path):
    environment = with_verifier(tmp_path, 'printf %s "$TMPDIR"')
    for given, used in ((tmp_path, tmp_path), (tmp_path / "missing", "out")):
        seen = subprocess.check_output([ENTRYPOINT, "in", "out"], env=environment | {"TMPDIR": str(given)})
        assert seen.decode() == str(used)


@pytest.mark.parametrize("given", [{}, {"inputDataset": "in"}, {"inputDataset": "in", "outputDir": ""}])
def test_missing_paths_are_named(tmp_path, given):
    done = subprocess.run([ENTRYPOINT], env=with_verifier(tmp_path, "") | given, capture_output=True)
    assert done.returncode == 2
    assert b"set inputDataset and outputDir" in done.stderr


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("launcher", [[], FIRST_PROCESS], ids=["checkout", "container"])
def test_signals_reach_a_verifier_that_has_no_handler(tmp_path, launcher, sent):
    if launcher and subprocess.run(shlex.join([*launcher, "true"]), shell=True).returncode:
        pytest.skip("no process namespace can be made here")
    environment = with_verifier(tmp_path, "echo ready; exec sleep 20")
    with subprocess.Popen(
        [*launcher, ENTRYPOINT, "in", "out"], env=environment, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        pid = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text()) if launcher else run.pid
        os.kill(pid, sent)
    assert run.returncode in (-sent, 128 + sent)


def check_kernels(monkeypatch, cuda, kernels):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch._C, "_cuda_getArchFlags", lambda: kernels, raising=False)
    runpy.run_path(str(REPOSITORY / "docker" / "check_kernels.py"))


def test_only_a_cuda_build_without_the_1080s_kernels_is_refused(monkeypatch):
    check_kernels(monkeypatch, None, None)
    check_kernels(monkeypatch, "12.6", "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90")
    with pytest.raises(SystemExit, match=r"no kernels for the GTX 1080 \("):
        check_kernels(monkeypatch, "13.0", "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120")


def list_base_weights(monkeypatch, tmp_path, *base_models):
    (tmp_path / "manifest.json").write_text(json.dumps({"base_models": base_models}))
    monkeypatch.setattr(sys, "argv", ["list_base_weights.py", str(tmp_path / "manifest.json")])
    runpy.run_path(str(REPOSITORY / "docker" / "list_base_weights.py"))


def test_every_base_model_is_listed_at_its_revision(monkeypatch, tmp_path, capsys):
    list_base_weights(
        monkeypatch, tmp_path, {"name": "a/b", "revision": "1"}, {"name": "c/d", "revision": "2"}
    )
    assert [line.split() for line in capsys.readouterr().out.splitlines()] == [
        ["a/b", *FILES, "--revision", "1"],
        ["c/d", *FILES, "--revision", "2"],
    ]


def test_a_local_base_model_stops_the_build(monkeypatch, tmp_path):
    with pytest.raises(SystemExit, match="local folder 'bases/gpt2'"):
        list_base_weights(monkeypatch, tmp_path, {"name": "bases/gpt2", "revision": None})
