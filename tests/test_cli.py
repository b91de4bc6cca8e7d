"""The command line in a process of its own, with a fake scorer in place of the model."""

import json
import os
import resource
import signal
import subprocess
import sys

import fake_scorer
import pytest

TEXTS = [*"abcdefg", "STOP", "h"]
EXPECTED = [{"id": number, "label": fake_scorer.score_of(text)} for number, text in enumerate(TEXTS)]
PREDICT = ("predict", "mes cas.jsonl", "out")


@pytest.fixture
def verifier(tmp_path):
    cases = "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(TEXTS))
    (tmp_path / PREDICT[1]).write_text(cases)

    def run(*arguments, **options):
        command = [sys.executable, "-B", fake_scorer.__file__, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


def answers(folder):
    return [json.loads(line) for line in (folder / "out/answers.jsonl").read_text().splitlines()]


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, verifier.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "numpy", "pandas", "sklearn", "ftfy"} & set(loaded.split())


def test_version(verifier):
    assert verifier("--version").stdout.startswith("verifier 0.")


def test_predict_then_evaluate(verifier, tmp_path):
    assert verifier(*PREDICT).returncode == 0
    truth = "\n".join(json.dumps(answer | {"label": round(answer["label"])}) for answer in EXPECTED)
    (tmp_path / "truth.jsonl").write_text(truth)
    assert json.loads(verifier("evaluate", "out", "truth.jsonl").stdout)["c@1"] == 1


def test_bad_lines_finish_with_exit_code_3(verifier, tmp_path):
    with (tmp_path / PREDICT[1]).open("a") as file:
        file.write("junk\n")
    result = verifier(*PREDICT)
    assert (result.returncode, answers(tmp_path)) == (3, EXPECTED)
    assert "mes cas.jsonl, line 10: " in result.stderr


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_missing_file_is_one_line_and_exit_code_1(verifier, command):
    result = verifier(command, "absent", "absent")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("verifier: absent")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_whole_lines_and_resumes(verifier, tmp_path, stop):
    result = verifier(
        *PREDICT,
        env=os.environ | {"STOP_SIGNAL": str(stop.value)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    )
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert answers(tmp_path) == EXPECTED[:6]
    assert verifier(*PREDICT, "--resume").returncode == 0
    assert answers(tmp_path) == EXPECTED


def test_a_full_disk_leaves_whole_lines_and_resumes(verifier, tmp_path):
    result = verifier(*PREDICT, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (180, 180)))
    assert result.returncode == 1
    assert "--resume" in result.stderr
    assert answers(tmp_path) == EXPECTED[:4]
    assert verifier(*PREDICT, "--resume").returncode == 0
    assert answers(tmp_path) == EXPECTED
