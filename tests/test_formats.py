"""What users stored with a release must open, and score as it did, in every later one.

tests/formats/N holds model folders and a calibration of format version N, trained on the toy corpus, with
the answers that they gave. Never regenerate them: a new format gets a new folder.
"""

import json
from pathlib import Path

import pytest
from scipy.special import logit

from verifier import Calibration, Verifier
from verifier.runtime.folder import FORMAT_VERSION, ModelFolder
from verifier.runtime.hardware import Hardware

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def expected(request, monkeypatch):
    monkeypatch.chdir(FORMATS / str(request.param))  # the manifests name their base models from here
    return json.loads(Path("expected.json").read_text())


def load(name):
    return Verifier(ModelFolder.open(name), Hardware("cpu", "float32"))


def same_log_odds(given, stored):
    """Near 0 or 1, very different scores have like probabilities."""
    return logit(given) == pytest.approx(logit(stored), abs=2e-3)


def test_a_default_model_and_its_calibration_score_as_they_did(expected):
    verifier = load("default")
    assert same_log_odds(verifier.score(expected["texts"]), expected["score"])
    assert same_log_odds(verifier.compare(*expected["texts"]), expected["compare"])
    assert [len(band.human_scores) for band in verifier.calibration.bands] == expected["calibration_texts"]
    calibration = Calibration.load("calibration.json")
    results = verifier.check_all(expected["texts"], false_alarm_rate=0.05, calibration=calibration)
    assert [result.verdict for result in results] == expected["verdicts"]


def test_a_paper_model_scores_as_it_did(expected):
    assert same_log_odds(load("paper").compare(*expected["texts"]), expected["paper"])
