"""What users stored with a release must open, and score as it did, in every later one.

tests/formats/N holds model folders and a calibration of format version N, trained on the toy corpus, with
the answers that they gave. Never regenerate them: a new format gets a new folder.
"""

import json
from pathlib import Path

import pytest

from verifier import Calibration, Verifier
from verifier.folder import FORMAT_VERSION, ModelFolder
from verifier.hardware import Hardware

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def expected(request, monkeypatch):
    monkeypatch.chdir(FORMATS / str(request.param))  # the manifests name their base models from here
    return json.loads(Path("expected.json").read_text())


def load(name):
    return Verifier(ModelFolder.open(name), Hardware("cpu", "float32"))


def test_a_default_model_and_its_calibration_score_as_they_did(expected):
    verifier = load("default")
    assert verifier.score(expected["texts"]) == pytest.approx(expected["score"], abs=1e-3)
    assert verifier.compare(*expected["texts"]) == pytest.approx(expected["compare"], abs=1e-3)
    assert [len(band.human_scores) for band in verifier.calibration.bands] == expected["calibration_texts"]
    calibration = Calibration.load("calibration.json")
    results = verifier.check_all(expected["texts"], false_alarm_rate=0.05, calibration=calibration)
    assert [result.verdict for result in results] == expected["verdicts"]


def test_a_paper_model_scores_as_it_did(expected):
    assert load("paper").compare(*expected["texts"]) == pytest.approx(expected["paper"], abs=1e-3)
