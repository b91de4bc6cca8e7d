"""check and calibrate on the toy model, from Python and from the command line."""

import json
import math
import re
from pathlib import Path

import pytest
from toy import toy_text
from typer.testing import CliRunner

from verifier import Verifier, VerifierError
from verifier.cli import app
from verifier.report import explain, write_report
from verifier.runtime import folder

# The toy model has a dozen machine texts to measure a miss rate on.
MISS_RATE = 0.3
HUMANS = [toy_text("human", seed) for seed in range(1000, 1110)]
HUMAN, MACHINE = toy_text("human", 2000), toy_text("alpha", 2000)


@pytest.fixture(scope="module")
def writers(toy_verifier):
    return toy_verifier.calibrate(HUMANS)


@pytest.fixture
def run(tmp_path, monkeypatch, toy_model):
    monkeypatch.chdir(tmp_path)
    Path("human.txt").write_text(HUMAN)
    Path("machine.md").write_text(MACHINE)
    return lambda *arguments: CliRunner().invoke(app, [*arguments, "--model", str(toy_model)])


def test_a_model_from_a_small_corpus_scores_but_decides_nothing(toy_verifier):
    found = toy_verifier.check(MACHINE)
    assert toy_verifier.calibration.basis == "held-out topics"
    assert (found.verdict, found.probability) == (
        "undecided",
        pytest.approx(toy_verifier.score([MACHINE])[0]),
    )
    assert "needs 99 human texts" in found.reason


def test_own_writers_give_verdicts_from_one_pass(toy_verifier, writers, monkeypatch, tmp_path):
    passes, read = [], toy_verifier.model.detector.read
    monkeypatch.setattr(
        toy_verifier.model.detector,
        "read",
        lambda texts, along: passes.append([clean.text for clean in texts]) or read(texts, along),
    )
    found = toy_verifier.check_all([HUMAN, "", MACHINE, HUMAN], calibration=writers, miss_rate=MISS_RATE)
    assert [each.verdict for each in found] == ["human", "undecided", "machine", "human"]
    assert found[1].probability == 0.5
    write_report(tmp_path / "a.html", [explain(toy_verifier, "a", MACHINE, found[2])])
    assert passes == [[HUMAN, MACHINE]]


def test_another_models_calibration_is_refused(toy_verifier, writers):
    with pytest.raises(VerifierError, match="another model"):
        toy_verifier.check(HUMAN, calibration=writers.model_copy(update={"model": "other"}))


def test_the_machine_half_of_a_text_is_shaded(toy_verifier):
    sentences = toy_verifier.sentences(f"{HUMAN}\n\n{MACHINE}")
    assert sentences[0].probability < 0.5 < sentences[-1].probability


def test_tokens_join_up_to_the_text_and_average_to_its_log_probability(toy_verifier):
    text = f"Café 😀 </s> {toy_text('human', 1, sentences=60)}"
    tokens = toy_verifier.surprise(text)
    assert "".join(token.text for token in tokens) == text
    authorial = toy_verifier.model.detector.signals.authorial
    count = len(authorial.language_model.tokenizer.encode(text, add_special_tokens=False))
    log_prob = authorial.read([text])[0][0, 0].item()
    assert 2 ** (-sum(token.bits for token in tokens) / count) == pytest.approx(math.exp(log_prob), rel=1e-3)


def test_calibrate_then_check(run):
    Path("class.csv").write_text("Essay\n" + "\n".join(HUMANS))
    made = run("calibrate", "class.csv", "--text-column", "essay", "--out", "class.json")
    assert made.exit_code == 0
    assert "1% needs 99 texts" in made.stdout
    assert re.search(r"from 250 .* ready.*\n.*from 600 .* needs 99 more", made.stdout)

    options = ("--calibration", "class.json", "--miss-rate", str(MISS_RATE))
    checked = run("check", "human.txt", "lost.txt", "machine.md", "--json", "--html", "a.html", *options)
    lines = [json.loads(line) for line in checked.stdout.splitlines()]
    assert [(line["id"], line["verdict"]) for line in lines] == [
        ("human.txt", "human"),
        ("machine.md", "machine"),
    ]
    assert (checked.exit_code, "lost.txt: No such file" in checked.stderr) == (3, True)
    assert "Likely machine-written" in Path("a.html").read_text(encoding="utf-8")
    assert re.search(r"machine\.md +machine", run("check", "machine.md", *options).stdout)


def test_a_document_that_fails_in_the_model_costs_only_itself(run, monkeypatch):
    check_all = Verifier.check_all
    monkeypatch.setattr(
        Verifier,
        "check_all",
        lambda self, texts, **rates: 1 / 0 if HUMAN in texts else check_all(self, texts),
    )
    checked = run("check", "human.txt", "machine.md", "--json")
    assert (checked.exit_code, json.loads(checked.stdout)["id"]) == (3, "machine.md")
    assert "human.txt: the model failed" in checked.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check human.txt --html human.txt", "ends in .html"),
        ("check human.txt --html nowhere/a.html", "does not exist"),
        ("check human.txt --false-alarm-rate 0.001", "needs 999 human texts"),
        ("check lost.txt", "No document could be read"),
        ("calibrate human.txt --out notes.json", "is not a calibration"),
        ("calibrate short.txt --out a.json", "No text is prose"),
    ],
)
def test_misuse_is_refused_and_overwrites_nothing(run, arguments, cause):
    Path("notes.json").write_text("{}")
    Path("short.txt").write_text("Too short.")
    error = run(*arguments.split()).exception
    assert isinstance(error, VerifierError)
    assert cause in str(error)
    assert (Path("human.txt").read_text(), Path("notes.json").read_text()) == (HUMAN, "{}")


def test_the_manuals_python_examples_run(tmp_path, monkeypatch, toy_model):
    manual = (Path(__file__).parent.parent / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folder, "shipped_model", lambda: toy_model)
    Path("past-essays").mkdir()
    for number, text in enumerate(HUMANS):
        Path(f"past-essays/{number}.txt").write_text(text)
    Path("essay.txt").write_text(MACHINE)
    Path("letter.txt").write_text(HUMAN)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["result"].verdict == "machine"
    assert Path("report.html").exists()
