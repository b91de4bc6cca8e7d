"""Algorithms 2 and 3."""

from itertools import combinations

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.errors import VerifierError
from verifier.mmd import detection
from verifier.mmd.estimators import blocks, mmd_paired, mmd_unbiased, mmd_unequal
from verifier.mmd.kernel import DeepKernel
from verifier.mmd.permutation import classifier_test, mmd_test, smallest_p_value

gaussian = DeepKernel(None, q_bandwidth=4).requires_grad_(False)
quick = settings(derandomize=True, deadline=None, max_examples=20)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_paired_estimator_is_equation_1_of_each_split():
    points = torch.randn(6, 2)
    in_x = torch.tensor([[1, 1, 1, 0, 0, 0], [0, 1, 0, 1, 1, 0]]).bool()
    expected = [mmd_unbiased(*blocks(gaussian(torch.cat([points[x], points[~x]])), 3)) for x in in_x]
    torch.testing.assert_close(mmd_paired(gaussian(points), in_x), torch.stack(expected))
    with pytest.raises(ValueError, match="one size"):
        mmd_test(gaussian(points), 2, estimator=mmd_paired)


def test_p_value_approaches_that_of_all_splits_of_the_documents():
    groups = torch.tensor([7, 7, 3, 3, 3, 9, 1, 1, 5, 5, 5, 5, 2])
    matrix = gaussian(torch.randn(13, 2))
    splits = [torch.isin(groups, torch.tensor(first)) for first in combinations([7, 3, 9, 1, 5, 2], 2)]
    values = mmd_unequal(matrix, torch.stack(splits))
    outcome = mmd_test(matrix, 5, groups=groups, permutations=4999)
    assert outcome.statistic == pytest.approx(values[0].item(), abs=1e-6)
    assert outcome.p_value == pytest.approx((values >= values[0]).float().mean().item(), abs=0.02)


@quick
@given(st.integers(2, 8), st.integers(2, 8), st.integers(1, 50), st.integers(0, 99))
def test_p_value_is_seeded_and_never_zero(n, m, permutations, seed):
    matrix = gaussian(torch.cat([torch.randn(n, 2), torch.randn(m, 2) + 9]))
    outcome = mmd_test(matrix, n, permutations=permutations, seed=seed)
    assert 1 / (permutations + 1) <= outcome.p_value <= 1
    assert outcome == mmd_test(matrix, n, permutations=permutations, seed=seed)


@pytest.mark.parametrize(("n", "m"), [(2, 2), (3, 3), (2, 4), (3, 4)])
def test_samples_far_apart_reach_the_smallest_p_value(n, m):
    matrix = gaussian(torch.cat([torch.randn(n, 2), torch.randn(m, 2) + 50]) / 10)
    assert mmd_test(matrix, n, permutations=9999).p_value == pytest.approx(smallest_p_value(n, m), rel=0.2)


def test_equal_points_are_no_evidence():
    assert mmd_test(torch.ones(9, 9), 4).p_value == 1
    assert classifier_test(torch.ones(9), 4).p_value == 1


def test_clustered_data_keep_the_level_only_when_documents_move_whole():
    trials, by_document, by_sentence = 400, 0, 0
    for seed in range(trials):
        groups = torch.arange(12).repeat_interleave(torch.randint(1, 8, (12,)))
        matrix = gaussian(torch.randn(12, 2)[groups] + torch.randn(len(groups), 2) / 2)
        n = int((groups < 5).sum())
        by_document += mmd_test(matrix, n, groups=groups, permutations=39, seed=seed).rejects()
        by_sentence += mmd_test(matrix, n, permutations=39, seed=seed).rejects()
    assert 0.02 < by_document / trials < 0.08
    assert by_sentence / trials > 0.4


def test_one_document_against_some_of_one_sentence():
    groups = torch.tensor([0, 0, 0, *range(1, 40)])
    points = torch.randn(len(groups), 2) / 3 + 5 * (groups == 0)[:, None]
    assert mmd_test(gaussian(points), 3, groups=groups).rejects()


def test_classifier_test_is_two_sided_and_keeps_its_level():
    scores = torch.cat([torch.randn(8), torch.randn(11) + 4])
    assert classifier_test(scores, 8).rejects() and classifier_test(-scores, 8).rejects()
    rejected = [classifier_test(torch.randn(19), 8, permutations=39, seed=s).rejects() for s in range(400)]
    assert 0.02 < sum(rejected) / 400 < 0.08


def test_what_cannot_be_tested_is_refused():
    matrix = gaussian(torch.randn(4, 2))
    with pytest.raises(VerifierError, match="at least 2"):
        mmd_test(matrix, 1)
    with pytest.raises(VerifierError, match="not finite"):
        mmd_test(matrix * torch.nan, 2)
    with pytest.raises(ValueError, match="both samples"):
        mmd_test(matrix, 2, groups=torch.tensor([0, 1, 1, 2]))


def test_algorithm_3_gives_each_sentence_the_distance_it_gets_alone(monkeypatch):
    monkeypatch.setattr(detection, "BATCH_SIZE", 7)
    reference, human, machine = torch.randn(30, 2), torch.randn(20, 2), torch.randn(20, 2) + 4
    near, far = (detection.distances_to_reference(gaussian, reference, side) for side in (human, machine))
    alone = detection.distances_to_reference(gaussian, reference, machine[9:10])
    assert far[9].item() == pytest.approx(alone.item())
    assert detection.auroc(near, far) == pytest.approx((far[:, None] > near).float().mean().item())
    assert detection.auroc(near, far) > 0.95
