from collections import Counter
from dataclasses import replace

import pytest
import torch
from toy import toy_text

from verifier.authorial import STATISTICS
from verifier.detector import Analysis
from verifier.train.calibration import RECIPE_TEXTS_PER_CROP, draw_human_crops, fit_calibration
from verifier.train.corpus import Sample
from verifier.train.recipe import DefaultRecipe, StageTexts
from verifier.verdicts.screening import band_of, opening

RECIPE = DefaultRecipe(texts=12 * RECIPE_TEXTS_PER_CROP)


def samples(source, count, sentences=30, family="human"):
    topics = [f"{source} {number}" for number in range(count)]
    return [Sample(toy_text(family, t, sentences), family, t, source, "news", "en", None) for t in topics]


def stage_texts(held_back, fusion=()):
    return StageTexts("en", [], [], [], list(fusion), [], [], samples("familiar", 5), held_back)


def test_sources_share_each_band_and_texts_that_the_fusion_met_come_last():
    large, small = samples("large", 30), samples("small", 3)
    held_back = large + small + small + samples("brief", 20, sentences=6) + samples("bot", 9, family="alpha")
    drawn = draw_human_crops(stage_texts(held_back, fusion=large[:20]), RECIPE)
    assert (drawn.basis, drawn.language) == ("held-back sources", "en")
    shares = Counter((band_of(crop.text), crop.source) for crop in drawn.crops)
    assert {shares[250, "large"], shares[250, "brief"]} == {4, 5}
    assert [shares[1200, source] for source in ("large", "small", "brief", "bot")] == [9, 3, 0, 0]
    assert not {crop.topic for crop in drawn.crops} & {sample.topic for sample in large[:20]}
    assert all(len(crop.text) - band_of(crop.text) < 12 for crop in drawn.crops)


def test_without_a_held_back_source_topics_serve():
    drawn = draw_human_crops(stage_texts([]), RECIPE)
    assert (drawn.basis, {crop.source for crop in drawn.crops}) == ("held-out topics", {"familiar"})


@pytest.mark.parametrize("held_back", [samples("a", 4), samples("a", 4, sentences=1)], ids=["long", "brief"])
def test_machine_scores_and_families_come_from_the_fusions_usable_crops(held_back):
    [human], [alpha], [beta] = (samples("f", 1, 6, family) for family in ("human", "alpha", "beta"))
    fusion = [human, alpha, beta, beta, replace(alpha, text="Too short.")]
    readings = torch.zeros(5, len(STATISTICS) + 3)
    readings[:, -2] = 1  # every crop is closest to alpha
    parts = torch.tensor([[score, 0, 0] for score in (9.0, 1.0, 2.0, -3.0, 4.0)])
    analysis = Analysis(readings, None, None, None, parts)
    fitted = fit_calibration(
        stage_texts(held_back, fusion),
        RECIPE,
        ("human", "alpha", "beta"),
        analysis,
        lambda c: torch.ones(len(c)),
    )
    assert fitted.bands[0].machine == [1, 2, -3]
    assert fitted.bands[0].human_scores == [1] * sum(len(sample.text) >= 250 for sample in held_back)
    assert {name: (r.named, r.right) for name, r in fitted.families.items()} == {"alpha": (2, 1)}


def test_the_stored_scores_are_those_that_the_finished_model_gives(toy_verifier):
    stored = toy_verifier.calibration.bands[0].human_scores
    openings = [opening(toy_text("human", topic), 250) for topic in range(30)]
    given = toy_verifier.detector.log_odds(openings)
    assert stored
    assert all((given - score).abs().min() < 1e-4 for score in stored)
