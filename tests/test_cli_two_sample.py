import json
from pathlib import Path

import pytest
from made_up import GERMAN, PROSE
from toy import toy_text
from typer.testing import CliRunner

from verifier import Verifier
from verifier.cli import app
from verifier.detectors.fused.settings import Branch
from verifier.errors import VerifierError
from verifier.train.data.corpus import read_corpora


@pytest.fixture
def run(toy_model):
    command = ["two-sample", "--model", str(toy_model), "--device", "cpu"]
    return lambda *arguments: CliRunner().invoke(app, [*command, *map(str, arguments)])


@pytest.fixture
def collections(tmp_path, toy_corpus):
    """A folder of 12 human texts, and a JSONL file of 9 machine ones."""
    samples = read_corpora([toy_corpus])
    humans, machines = tmp_path / "humans", tmp_path / "machines.jsonl"
    humans.mkdir()
    for number, text in enumerate([sample.text for sample in samples if not sample.is_machine][:12]):
        (humans / f"{number}.txt").write_text(text)
    lines = [json.dumps({"body": sample.text}) for sample in samples if sample.is_machine]
    machines.write_text("\n".join(lines[:9]))
    return humans, machines


def test_humans_differ_from_machines_but_not_from_other_humans(run, collections):
    humans, machines = collections
    result = run(humans, machines, "--text-column", "body")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["differ"], answer["permuted"]) == (0, True, "documents")
    assert (answer["a"]["documents"], answer["b"]["documents"]) == (12, 9)
    others = machines.with_name("others.jsonl")
    others.write_text("\n".join(json.dumps({"text": toy_text("human", seed)}) for seed in range(500, 512)))
    assert not json.loads(run(humans, others).stdout)["differ"]


def test_an_unreadable_file_is_named_and_counted(run, collections):
    humans, _ = collections
    (humans / "photo.png").write_bytes(b"\x89PNG")
    result = run(humans, humans)
    assert (result.exit_code, json.loads(result.stdout)["unreadable"]) == (3, 2)
    assert "photo.png" in result.stderr


def test_one_document_a_side_is_refused(run, tmp_path):
    path = tmp_path / "one.txt"
    path.write_text(" ".join(f"The ferry left the harbour at {hour} that day." for hour in range(6)))
    result = run(path, path)
    assert "at least 4 documents" in str(result.exception)
    assert not result.stdout


def test_each_language_is_read_by_its_own_branch(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "formats" / "2")
    verifier = Verifier.load("default", "cpu")
    kernels = verifier.model.detector.signals.kernels
    english, german = [PROSE, PROSE[:300]], [GERMAN, GERMAN[:150]]
    matrix = verifier.kernel_matrix([english[0], german[0], english[1], german[1]])
    assert matrix[::2, ::2].equal(kernels[Branch.MAIN].kernel_matrix(english))
    assert matrix[1::2, 1::2].equal(kernels[Branch.MULTILINGUAL].kernel_matrix(german))
    assert not matrix[::2, 1::2].any()


def test_a_missing_collection_is_named(run, collections, tmp_path):
    result = run(collections[0], tmp_path / "absent")
    assert isinstance(result.exception, VerifierError)
    assert "absent" in result.stderr and not result.stdout
