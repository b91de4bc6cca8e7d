import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.mmd.estimators import mmd_to_reference
from verifier.mmd.kernel import Centred, DeepKernel
from verifier.mmd.networks import MlpPhi, PublishedPhi


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_equation_2_on_token_features():
    phi = PublishedPhi(tokens=3, width=8, projection=4, output=5)
    kernel = DeepKernel(phi, q_bandwidth=50, phi_bandwidth=2, epsilon=0.25).eval()
    features = torch.randn(4, 3, 8)
    deep, matrix = phi(features), kernel(features)
    for i in range(4):
        for j in range(4):
            kappa = math.exp(-(deep[i] - deep[j]).square().sum().item() / 2)
            q = math.exp(-(features[i] - features[j]).square().sum().item() / 50)
            assert matrix[i, j].item() == pytest.approx((0.75 * kappa + 0.25) * q, rel=1e-4)


def test_without_phi_the_kernel_is_gaussian():
    features = torch.randn(5, 3)
    expected = (-torch.cdist(features, features).square() / 7).exp()
    torch.testing.assert_close(DeepKernel(None, q_bandwidth=7)(features), expected)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(1, 12), st.floats(0, 0.9), st.floats(0.1, 100))
def test_matrix_is_positive_semidefinite_with_a_unit_diagonal(n, epsilon, bandwidth):
    kernel = DeepKernel(MlpPhi(4, 8, 3), q_bandwidth=bandwidth, phi_bandwidth=0.1, epsilon=epsilon)
    matrix = kernel(torch.randn(n, 4)).detach()
    torch.testing.assert_close(matrix, matrix.T)
    torch.testing.assert_close(matrix.diagonal(), torch.ones(n))
    assert torch.linalg.eigvalsh(matrix).min() > -1e-5


def test_distances_are_accurate_far_from_the_origin():
    a, b = torch.randn(6, 16) + 1e4, torch.randn(5, 16) + 1e4
    torch.testing.assert_close(Centred(b).squared_distances(a), (a[:, None] - b).square().sum(2))


def test_log_mean_similarity_is_a_falling_function_of_equation_11():
    kernel = DeepKernel(MlpPhi(4, 8, 3), q_bandwidth=20, phi_bandwidth=1)
    reference, points = kernel.embed(torch.randn(9, 4)), kernel.embed(torch.randn(5, 4))
    xx = kernel.matrix(reference, reference)
    expected = xx.mean() + 1 - 2 * kernel.log_mean_similarity(points, reference).exp()
    torch.testing.assert_close(mmd_to_reference(xx, kernel.matrix(points, reference)), expected)


@pytest.mark.parametrize("epsilon", [0, 1e-10])
def test_far_points_still_rank_and_have_gradients(epsilon):
    kernel = DeepKernel(torch.nn.Identity(), q_bandwidth=1, phi_bandwidth=1, epsilon=epsilon)
    reference = kernel.embed(torch.randn(9, 2))
    far = kernel.embed(torch.tensor([[50.0, 0], [60, 0], [700, 0]]))
    assert not kernel.matrix(far, reference).any()
    similarity = kernel.log_mean_similarity(far, reference)
    assert (similarity.diff() < 0).all()
    similarity.sum().backward()
    assert all(parameter.grad.isfinite() for parameter in kernel.parameters())


def test_published_sizes():
    with torch.device("meta"):
        phi = PublishedPhi()
        assert phi(torch.empty(2, 100, 768)).shape == (2, 300)
    assert phi[-1].in_features == 51_200


def test_features_follow_the_kernel_to_its_device_and_precision():
    kernel = DeepKernel(MlpPhi(4, 3), q_bandwidth=1).to("meta")
    matrix = kernel(torch.randn(5, 4).half())
    assert (matrix.device.type, matrix.dtype) == ("meta", torch.float32)


@pytest.mark.parametrize("start", [{"q_bandwidth": 0}, {"q_bandwidth": 1, "epsilon": 1}])
def test_impossible_starting_values_are_refused(start):
    with pytest.raises(ValueError, match="Bandwidths"):
        DeepKernel(None, **start)
