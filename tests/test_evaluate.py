import json
import math
from pathlib import Path

import pytest

from verifier.errors import VerifierError
from verifier.pan.evaluate import evaluate_files
from verifier.pan.metrics import pan_metrics, rank_score


@pytest.fixture
def evaluate(tmp_path):
    def run(answers, truth, **options):
        for name, lines in (("answers", answers), ("truth", truth)):
            (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return evaluate_files(tmp_path, tmp_path / "truth.jsonl", **options)

    return run


def lines(key, values):
    return [{"id": number, key: value} for number, value in enumerate(values) if value is not None]


@pytest.mark.parametrize(("edition", "key"), [("pan24", "is_human"), ("pan25", "label")])
def test_agrees_with_the_official_evaluators(evaluate, edition, key):
    path = Path(__file__).parents[2] / "shared/pan/metric-vectors.jsonl"
    if not path.exists():
        pytest.skip("needs PAN's metric vectors in ../shared")
    for vector in map(json.loads, path.read_text().splitlines()):
        vector[edition].pop("confusion", None)
        assert evaluate(lines(key, vector["scores"]), lines(key, vector["truth"])) == vector[edition]


def test_a_worked_example():
    expected = {"roc-auc": 6.5 / 8, "brier": 1 - 1.05 / 6, "c@1": 4 / 6, "f1": 4 / 6, "f05u": 2.5 / 3.25}
    expected["mean"] = sum(expected.values()) / 5
    assert pan_metrics([1, 1, 1, 1, 0, 0], [0.9, 0.7, 0.5, 0.4, 0.5, 0.3]) == pytest.approx(expected)


def test_rank_score_takes_off_half_the_sample_deviation():
    assert rank_score([0.7, 0.8, 0.9]) == pytest.approx(0.75)
    assert rank_score([0.7]) == 0.7


def test_an_undefined_measure_is_null_and_counts_as_zero(evaluate):
    assert math.isnan(pan_metrics([0], [0.0])["roc-auc"])
    figures = evaluate(lines("label", [0.0]), lines("label", [0]))
    assert figures == {"roc-auc": None, "brier": 1, "c@1": 1, "f1": None, "f05u": None, "mean": 0.4}


def test_a_missing_answer_abstains_and_is_reported(evaluate, capsys):
    truth = lines("is_human", [[True, False], [False, True]])
    assert evaluate(lines("is_human", [0.1]), truth)["c@1"] == 0.75
    assert "1 of 2" in capsys.readouterr().err


def test_writes_pans_two_files(evaluate, tmp_path):
    figures = evaluate(lines("label", [0.0, 1.0]), lines("label", [0, 1]), out=tmp_path / "new")
    assert json.loads((tmp_path / "new/evaluation.json").read_text()) == figures
    assert (tmp_path / "new/evaluation.prototext").read_text() == "".join(
        'measure{\n  key: "' + key + '"\n  value: "1.0"\n}\n'
        for key in ("Roc-Auc", "Brier", "C@1", "F1", "F05U", "Mean")
    )


def test_pairs_break_down_by_source_id(evaluate):
    truth = [{"id": n, "is_human": n % 2, "source_id": f"{name}/news/{n}"} for n, name in enumerate("aabb")]
    groups = evaluate(lines("is_human", [0, 1, 1, 0]), truth, by_generator=True)["generators"]
    assert {name: figures["mean"] for name, figures in groups.items()} == {"a": 1, "b": 0}


def test_each_generator_of_single_texts_is_set_against_all_humans(evaluate):
    truth = [{"id": n, "label": min(n, 1), "model": name} for n, name in enumerate(["human", "a", "b"])]
    groups = evaluate(lines("label", [0.3, 0.9, 0.1]), truth, by_generator=True)["generators"]
    assert {name: figures["roc-auc"] for name, figures in groups.items()} == {"a": 1, "b": 0}


@pytest.mark.parametrize(
    ("answers", "truth", "cause"),
    [
        (lines("label", [0.1, 0.2]), lines("label", [0]), "line 2: the id 1 is not in the truth"),
        (lines("label", [0.1]) * 2, lines("label", [0]), "line 2: the id 0 is a duplicate"),
        (lines("label", [math.nan]), lines("label", [0]), "is NaN"),
        (lines("label", [True]), lines("label", [0]), "is true"),
        (lines("label", [1.5]), lines("label", [0]), "from 0 to 1"),
        (lines("is_human", [0.1]), lines("label", [0]), '"label" is missing'),
        (lines("label", [0]), lines("label", [0.1]), "the answers first"),
        ([], lines("is_human", [[True, True]]), r"is \[true, true\]"),
        ([], lines("text", ["a"]), "a truth line needs"),
        ([], [], "is empty"),
        ([], lines("label", [0]), "names no generator"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(evaluate, answers, truth, cause):
    with pytest.raises(VerifierError, match=cause):
        evaluate(answers, truth, by_generator=True)


def test_the_output_of_check_serves_as_answers(evaluate):
    checked = [{"id": n, "verdict": "undecided", "probability": p} for n, p in enumerate([0.2, None, 0.9])]
    truth = lines("label", [0, 1, 1])
    assert evaluate(checked, truth) == evaluate(lines("label", [0.2, 0.5, 0.9]), truth)


@pytest.mark.parametrize("name", ["evaluation.json", "evaluation.prototext"])
def test_out_replaces_only_its_own_files(evaluate, tmp_path, name):
    for _ in range(2):
        evaluate(lines("label", [0.0]), lines("label", [0]), out=tmp_path)
    truth = (tmp_path / "truth.jsonl").read_bytes()
    (tmp_path / name).write_bytes(truth)
    with pytest.raises(VerifierError, match="part of the input"):
        evaluate_files(tmp_path, tmp_path / name, out=tmp_path)
    with pytest.raises(VerifierError, match="not written by this command"):
        evaluate_files(tmp_path, tmp_path / "truth.jsonl", out=tmp_path)
    assert (tmp_path / name).read_bytes() == truth
