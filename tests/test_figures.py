import math

import numpy as np
import pytest

from verifier.pan import figures
from verifier.pan.evaluation import Evaluation, Scored
from verifier.pan.figures import compare, estimate
from verifier.pan.metrics import true_positive_rates
from verifier.report.evaluation import reliability, roc_points, score_shares
from verifier.report.figures import describe_comparison


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(figures, "RESAMPLES", 60)


def scored(count, gap, seed=0):
    labels = np.arange(count) % 2 == 1
    log_odds = gap * (np.random.default_rng(seed).normal(size=count) + gap * (labels - 0.5))
    return labels, 1 / (1 + np.exp(-log_odds))


@pytest.mark.parametrize("seed", range(5))
def test_the_true_positive_rate_is_the_best_of_any_threshold_also_with_ties(seed):
    labels, scores = scored(300, 1.5, seed)
    scores = scores.round(2)
    best = [
        max((scores[labels] > at).mean() for at in scores if (scores[~labels] > at).mean() <= rate)
        for rate in (0.01, 0.05)
    ]
    assert true_positive_rates(labels, scores, (0.01, 0.05)) == pytest.approx(best)


def test_a_rate_that_one_human_text_exceeds_is_not_reported():
    at_one, at_five = true_positive_rates(*scored(198, 1), (0.01, 0.05))
    assert math.isnan(at_one)
    assert 0 < at_five < 1


def test_an_interval_has_the_width_of_theory_and_copies_on_one_topic_do_not_narrow_it():
    labels, scores = scored(200, 1)
    expected = 2 * 1.96 * ((scores - labels) ** 2).std() / math.sqrt(200)
    for copies in (1, 9):
        brier = estimate(*(np.tile(each, copies).tolist() for each in (labels, scores, range(200))))["brier"]
        assert brier.high - brier.low == pytest.approx(expected, rel=0.3)


@pytest.mark.parametrize(("gap", "conclusion"), [(3, "is better"), (1, "is no better"), (0.2, "is worse")])
def test_a_comparison_says_plainly_whether_the_model_gained(gap, conclusion):
    (labels, before), (_, after) = scored(120, 1), scored(120, gap)
    assert conclusion in describe_comparison(compare(labels.tolist(), before, after, range(120)))


def test_a_generator_is_set_against_all_humans_and_a_genre_against_itself():
    rows = [(False, 0.3, "human"), (False, 0.7, "essays"), (True, 0.9, "essays"), (True, 0.5, "llama")]
    groups = Evaluation.of(
        [Scored(label, "", score, "undecided", group) for label, score, group in rows]
    ).groups
    assert [groups[name].figures["roc-auc"].value for name in ("essays", "llama")] == [1, 0.5]
    assert groups["llama"].texts == {"human": 0, "machine": 1}


def test_the_plots_show_what_the_scores_say():
    labels, scores = scored(20_000, 2)
    kept = ~labels | (np.arange(len(labels)) % 8 == 1)  # four times as many humans
    assert all(abs(each.said - each.found) < 0.08 for each in reliability(labels[kept], scores[kept]))
    at_one_per_cent = max(up for across, up in roc_points(labels, scores) if across <= 0.333)
    assert at_one_per_cent == pytest.approx(true_positive_rates(labels, scores, [0.01])[0], abs=0.01)
    shares = score_shares(np.array([0, 0.55, 1, 1]))
    assert (shares[0], shares[18], shares[-1]) == (0.25, 0.25, 0.5)
