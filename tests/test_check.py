"""check and calibrate on the toy model, from Python and from the command line."""

import csv
import errno
import hashlib
import json
import math
import re
from pathlib import Path

import pytest
from classroom import HUMAN, HUMANS, MACHINE, MISS_RATE, zipped
from toy import toy_text
from typer.testing import CliRunner

from verifier import Verifier, VerifierError
from verifier.cli import app
from verifier.report import explain, write_report
from verifier.runtime import folder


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
    assert re.search(r"250 characters .* ready.*\n.*600 characters .* needs 99 more", made.stdout)

    options = ("--calibration", "class.json", "--miss-rate", str(MISS_RATE))
    checked = run("check", "human.txt", "lost.txt", "machine.md", "--json", "--html", "a.html", *options)
    lines = [json.loads(line) for line in checked.stdout.splitlines()]
    assert [(line["id"], line["verdict"]) for line in lines] == [
        ("human.txt", "human"),
        ("machine.md", "machine"),
    ]
    assert (checked.exit_code, "lost.txt: No such file" in checked.stderr) == (3, True)
    report = Path("a.html").read_text(encoding="utf-8")
    assert all(part in report for part in ("Likely machine-written", "lost.txt", "No such file"))
    assert re.search(r"machine\.md +machine", run("check", "machine.md", *options).stdout)


def test_a_document_that_fails_in_the_model_costs_only_itself(run, monkeypatch):
    check_all = Verifier.check_all
    monkeypatch.setattr(
        Verifier,
        "check_all",
        lambda self, given, **_: 1 / 0 if HUMAN in [each.text for each in given] else check_all(self, given),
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
        ("calibrate human.txt --out notes.json", "was not written by this command"),
        ("calibrate notes.json --out notes.json", "part of the input"),
        ("check . --html index.html", "was not written by this command"),
        ("check . --reports .", "was not written by this command"),
        ("check index.html --html ./index.html", "part of the input"),
        ("check human.txt --csv marks.csv", "was not written by this command"),
        ("check marks.csv --csv marks.csv", "part of the input"),
        ("check human.txt --reports human.txt", "cannot be a folder"),
        ("check human.txt --reports pages --html pages/index.html", "does not exist"),
        ("calibrate short.txt --out a.json", "No text is prose"),
    ],
)
def test_misuse_is_refused_and_overwrites_nothing(run, arguments, cause):
    Path("notes.json").write_text("{}")
    Path("short.txt").write_text("Too short.")
    Path("index.html").write_text(f"<title>Authorship report: mine</title><p>{HUMAN}")
    Path("marks.csv").write_text(f"text\n{HUMAN}")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    error = run(*arguments.split()).exception
    assert isinstance(error, VerifierError)
    assert cause in str(error)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_class_gets_a_spreadsheet_and_a_page_each_and_again(run, writers, toy_verifier):
    writers.save("writers.json")
    Path("class").mkdir()
    members = {
        "Ana/essay.txt": HUMAN,
        "Ben/essay.txt": MACHINE,
        "Cem/essay.docx": "broken",
        "Dov/a.txt": "Hi.",
    }
    Path("class/all.zip").write_bytes(zipped(members))
    command = f"check class --calibration writers.json --miss-rate {MISS_RATE} --csv class/verdicts.csv"
    for _ in range(2):  # the second run meets the first one's files among its input
        checked = run(*command.split(), "--reports", "class/pages", "--html", "class/all.html")
        assert (checked.exit_code, "Documents left out: 1." in checked.stderr) == (3, True)
        with Path("class/verdicts.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        assert [row["verdict"] for row in rows] == ["human", "machine", "unreadable", "undecided"]
    assert [bool(row["probability"]) for row in rows] == [True, True, False, False]
    assert rows[1]["sha256"] == hashlib.sha256(MACHINE.encode()).hexdigest()

    pages = {path.name: path.read_text(encoding="utf-8") for path in Path("class/pages").iterdir()}
    index = pages.pop("index.html")
    assert sorted(re.findall(r'href="(.*?)"', index)) == sorted(pages)
    assert "Cem/essay.docx" in index
    [bens] = [page for name, page in pages.items() if "Ben" in name]
    assert all(part in bens for part in (MACHINE, rows[1]["sha256"], toy_verifier.fingerprint[:12]))
    assert not re.search(r"Ana\b|Cem|Dov|href|uncle", bens)


def test_a_fault_of_the_machine_stops_the_check_and_keeps_earlier_outputs(run, monkeypatch):
    command = ("check", "human.txt", "--csv", "a.csv", "--html", "a.html")
    assert run(*command).exit_code == 0
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def full_disk(self, given, **_):
        if given:
            raise OSError(errno.ENOSPC, "No space left on device")
        return []

    monkeypatch.setattr(Verifier, "check_all", full_disk)
    error = run(*command).exception
    assert isinstance(error, VerifierError)
    assert "No space left" in str(error)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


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
    assert list(names["scored"]["score"]) == pytest.approx(list(names["table"]["score"]))
    assert names["result"].verdict == "machine"
    assert Path("report.html").exists()
