"""`verifier evaluate` with one argument."""

import json
from collections import Counter

import pytest
from toy import WORDS, toy_text
from typer.testing import CliRunner

from verifier.cli import app
from verifier.errors import VerifierError
from verifier.pan.metrics import pan_metrics

HOSTILE = "<script>\x1b[2J"
ROWS = [
    {
        "text": toy_text(family, seed, sentences=1 + seed % 7),
        "label": family,
        "set": [HOSTILE, None][seed % 2],
    }
    for family in WORDS
    for seed in range(100, 110)
]


@pytest.fixture
def evaluate(toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr("verifier.pan.figures.RESAMPLES", 20)
    monkeypatch.chdir(tmp_path)

    def run(*options, rows=ROWS):
        (tmp_path / "mine.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        arguments = ["evaluate", "mine.jsonl", "--model", str(toy_model), "--device", "cpu", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_the_figures_are_those_of_predict_and_the_verdicts_those_of_check(evaluate, toy_verifier, tmp_path):
    found = json.loads(evaluate("--json", "--by-generator", "--out", "figures").stdout)
    texts, labels = [row["text"] for row in ROWS], [row["label"] != "human" for row in ROWS]
    expected = pan_metrics(labels, toy_verifier.score(texts))
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    verdicts = Counter(result.verdict for result in toy_verifier.check_all(texts[10:]))
    assert Counter(found["verdicts"]["machine"]) == verdicts
    assert (found["tpr@1%"], list(found["groups"])) == (None, ["alpha", "beta", "human"])
    assert json.loads((tmp_path / "figures/evaluation.json").read_text()) == found


def test_a_group_s_name_stays_text_in_the_table_and_on_the_page(evaluate, tmp_path):
    table = evaluate("--by", "set", "--html", "page.html").stdout
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "(blank)" in table
    assert "\x1b" not in table
    assert (page.count("<svg"), page.count("<script"), page.count("&lt;script")) == (3, 0, 1)


def test_one_class_gives_its_verdicts_and_no_curve(evaluate, tmp_path):
    assert "Machine texts" not in evaluate("--html", "page.html", rows=ROWS[:10]).stdout
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<svg") == 1


def test_the_page_replaces_only_an_earlier_page(evaluate, tmp_path):
    assert [evaluate("--html", "page.html").exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "page.html").write_text("<p>An essay</p>")
    with pytest.raises(VerifierError, match="not written by"):
        evaluate("--html", "page.html")


def test_options_that_cannot_apply_are_refused(evaluate):
    assert evaluate("truth.jsonl").exit_code == 2
    with pytest.raises(VerifierError, match='No text has a value under "genre"'):
        evaluate("--by", "genre")
