import random

import numpy as np
import pytest
from toy import GERMAN, SHARED, toy_text

from verifier.detectors.fused.settings import Branch
from verifier.detectors.interface import CleanText, Parts, Reading, Track
from verifier.train.data.samples import Sample
from verifier.train.fused import calibration
from verifier.train.fused.calibration import MAIN_SIZES, calibrator, size_miss_margin
from verifier.train.fused.plan import Split
from verifier.verdicts.calibration import Band, Calibration
from verifier.verdicts.screening import opening
from verifier.verdicts.standards import Standards


def samples(source, count, sentences=25, family="human", shared=SHARED):
    topics = [f"{source} {number}" for number in range(count)]
    return [
        Sample(toy_text(family, t, sentences, shared), family, t, source, "news", "en", None) for t in topics
    ]


def read_lengths(texts, along):
    """A detector whose score is the text's length."""
    lengths = [len(clean.text) for clean in texts]
    return [Reading(Parts(length), along=Track(np.array([length]), np.zeros(1))) for length in lengths]


def fitted(held_out, held_back=(), foreign=None, humans=1000):
    splits = {Branch.MAIN: Split([], [], held_out, list(held_back))}
    splits |= {Branch.MULTILINGUAL: Split([], [], *foreign)} if foreign else {}
    return calibrator(splits, "en", humans / MAIN_SIZES.humans, 0)(read_lengths)


def test_a_small_budget_does_not_starve_the_thresholds():
    assert [len(band.human_scores) for band in fitted(samples("one", 105), humans=2).bands] == [105] * 3


def test_held_back_sources_share_each_band_by_openings_of_its_length(monkeypatch):
    monkeypatch.setattr(calibration, "LEAST_SIZES", calibration.Sizes(1, 1, 1))
    held_back = samples("large", 220) + samples("small", 3) + samples("brief", 20, sentences=6)
    found = fitted(samples("familiar", 5) + samples("bot", 4, family="alpha"), held_back, humans=13)
    assert found.basis == "held-back sources"
    shares = [{source: len(scores) for source, scores in band.human.items()} for band in found.bands]
    assert (shares[0], shares[2]) == ({"brief": 5, "large": 5, "small": 3}, {"large": 10, "small": 3})
    assert all(0 <= score - band.shortest < 12 for band in found.bands for score in band.human_scores)
    assert all(band.machine for band in found.bands)
    assert "large" in found.passages.human


def test_with_few_held_back_texts_topics_serve_too():
    found = fitted(samples("familiar", 5), samples("small", 3))
    assert (found.basis, set(found.bands[0].human)) == ("held-out topics", {"familiar", "small"})


def test_another_language_is_calibrated_only_where_its_texts_support_the_rate():
    def languages(count):
        foreign = samples("de", count, sentences=6, shared=GERMAN), []
        return list(fitted(samples("familiar", 5), foreign=foreign).by_language)

    assert (languages(98), languages(110)) == (["en"], ["en", "de"])


def language(code, machine=(), **human):
    band = Band(shortest=250, human=human or {"people": [0.0]}, machine=machine)
    return Calibration(basis="held-out topics", language=code, bands=[band])


def test_a_language_with_easy_generators_is_held_to_the_harder_ones_of_the_others():
    _, hard, few = foreign = [
        language("de", [5.0] * 40),
        language("es", [-2.0] * 40),
        language("nl", [5.0] * 3),
    ]
    widened = [
        calibration._with_related(each, language("en"), foreign, set()).bands[0].machine for each in foreign
    ]
    assert min(widened[0]) == -2
    assert widened[1:] == [hard.bands[0].machine, few.bands[0].machine]


@pytest.mark.parametrize(("english", "spanish", "threshold"), [(4.0, 3.0, 4), (2.0, 3.0, 3), (0.0, 0.0, 1)])
def test_a_threshold_spares_the_unfamiliar_writers_of_all_languages(english, spanish, threshold):
    foreign = [language("de", wiki=[1.0] * 99), language("es", news=[spanish] * 99, wiki=[9.0] * 99)]
    widened = calibration._with_related(foreign[0], language("en", news=[english] * 99), foreign, {"news"})
    assert Standards(widened, 0.01, 0.1).at(250).machine_above == threshold


def test_the_miss_margin_grows_where_sources_differ():
    rng = random.Random(0)

    def margin(means):
        return size_miss_margin(
            [{str(n): [rng.gauss(mean, 1) for _ in range(200)] for n, mean in enumerate(means)}]
        )

    assert margin([0] * 8) <= 1.25 < 2 <= margin([-2, -2, -2, 0, 0, 0, 0, 0])


def test_the_stored_scores_are_those_that_the_finished_model_gives(toy_verifier):
    stored = toy_verifier.calibration.bands[0].human_scores
    openings = [CleanText(opening(toy_text("human", topic), 250)) for topic in range(30)]
    given = np.array([reading.log_odds for reading in toy_verifier.model.detector.read(openings)])
    assert stored
    assert all(abs(given - score).min() < 1e-4 for score in stored)
