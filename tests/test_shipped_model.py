"""The model in models/, on its real base weights, which are downloaded once."""

import socket
from pathlib import Path
from pydoc_data.topics import topics

import pytest
from made_up import GERMAN
from scipy.stats import binom

from verifier import Verifier, VerifierError
from verifier.runtime.folder import ModelFolder
from verifier.verdicts.calibration import CALIBRATION_FILE, Calibration
from verifier.verdicts.standards import Standards

ROOT = Path(__file__).parent.parent
HUMAN = " ".join(topics["objects"].split("\n\n")[1:5])
MODEL_WRITTEN = (ROOT / "examples" / "model-written-manual.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def shipped():
    try:
        for base in ModelFolder.open().manifest.base_models:
            base.folder()
    except VerifierError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the base weights are not cached and cannot be downloaded")
    return Verifier.load(device="cpu")


def test_it_tells_the_example_pair_apart(shipped):
    assert shipped.compare(MODEL_WRITTEN, HUMAN) > 0.9
    assert shipped.check(HUMAN).verdict != "machine"


def test_real_networks_score_a_text_alike_alone_and_among_others(shipped):
    texts = [text[:length] for text in (HUMAN, MODEL_WRITTEN) for length in (150, 155, 160, 700)]
    alone = [shipped.score([text])[0] for text in texts]
    assert shipped.score(texts) == pytest.approx(alone, abs=0.005)


def test_german_goes_to_the_multilingual_encoder_and_has_a_rate_of_its_own(shipped):
    assert shipped.score([GERMAN, HUMAN])[0] == pytest.approx(shipped.score([GERMAN])[0], abs=0.005)
    assert (shipped.check(GERMAN).language, shipped.check(GERMAN).false_alarm_rate) == ("de", 0.01)


def test_each_english_source_keeps_the_rate_under_thresholds_set_without_it():
    """Within sampling error."""
    whole = Calibration.parse(ModelFolder.open().document(CALIBRATION_FILE), "models")
    for index, band in enumerate(whole.bands):
        for source, scores in band.human.items():
            bands = list(whole.bands)
            rest = {name: its for name, its in band.human.items() if name != source}
            bands[index] = band.model_copy(update={"human": rest})
            standard = Standards(whole.model_copy(update={"bands": bands}), 0.01, 0.1).at(band.shortest)
            accused = sum(score > standard.machine_above for score in scores)
            assert binom.sf(accused - 1, len(scores), 0.01) > 0.05, (source, band.shortest)


def test_the_folder_is_small():
    assert sum(file.stat().st_size for file in (ROOT / "models").iterdir()) < 45_000_000


def test_scoring_opens_no_connection(shipped, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    assert Verifier.load(device="cpu").score([HUMAN]) == shipped.score([HUMAN])
    assert not attempts
