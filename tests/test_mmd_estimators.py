"""Each estimator against a loop that follows the paper's equation."""

import math
from itertools import permutations, product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.mmd import estimators, objectives

quick = settings(derandomize=True, deadline=None, max_examples=15)
seeds, sizes = st.integers(0, 2**16), st.integers(2, 6)


def k(a, b):
    return math.exp(-(math.dist(a, b) ** 2) / 4)


def draw(seed, n, m):
    points = torch.randn(n + m, 3, generator=torch.Generator().manual_seed(seed)).tolist()
    matrix = torch.tensor([[k(a, b) for b in points] for a in points], dtype=torch.float64)
    return points[:n], points[n:], matrix


def h(x, y, i, j):
    return k(x[i], x[j]) - k(x[i], y[j]) - k(y[i], x[j]) + k(y[i], y[j])


def h_star(x, y, i, j):
    return k(x[i], x[j]) - k(x[i], y[j]) - k(y[i], x[j])


def h_swapped(x, y, i, j):
    return h_star(y, x, i, j)


def naive_mean(term, x, y):
    n = len(x)
    return sum(term(x, y, i, j) for i, j in permutations(range(n), 2)) / (n * (n - 1))


def naive_variance(term, x, y):
    n = len(x)
    rows = [sum(term(x, y, i, j) for j in range(n)) for i in range(n)]
    return 4 / n**3 * sum(row**2 for row in rows) - 4 / n**4 * sum(rows) ** 2


def naive_criterion(term, x, y):
    return naive_mean(term, x, y) / math.sqrt(naive_variance(term, x, y) + 1e-8)


@quick
@given(seeds, sizes)
def test_equations_1_and_3(seed, n):
    x, y, matrix = draw(seed, n, n)
    parts = estimators.blocks(matrix, n)
    terms = estimators.mmd_terms(*parts)
    assert estimators.mmd_unbiased(*parts).item() == pytest.approx(naive_mean(h, x, y))
    assert estimators.variance(terms).item() == pytest.approx(naive_variance(h, x, y))
    assert estimators.power_criterion(terms).item() == pytest.approx(naive_criterion(h, x, y))


@quick
@given(seeds, sizes)
def test_equations_6_7_and_8(seed, n):
    x, y, matrix = draw(seed, n, n)
    xx, xy, _ = estimators.blocks(matrix, n)
    terms = estimators.mpp_terms(xx, xy)
    assert estimators.mpp_unbiased(xx, xy).item() == pytest.approx(naive_mean(h_star, x, y))
    assert estimators.power_criterion(terms).item() == pytest.approx(naive_criterion(h_star, x, y))
    assert estimators.variance(terms).item() == pytest.approx(naive_variance(h_star, x, y))


@quick
@given(seeds, sizes, sizes)
def test_equation_11(seed, n, m):
    x, y, matrix = draw(seed, n, m)
    xx, xy, _ = estimators.blocks(matrix, n)
    within = sum(k(a, b) for a, b in product(x, x)) / n**2
    expected = [within - 2 / n * sum(k(a, b) for a in x) + k(b, b) for b in y]
    assert estimators.mmd_to_reference(xx, xy.T).tolist() == pytest.approx(expected)


@quick
@given(seeds, sizes, sizes)
def test_unequal_sizes(seed, n, m):
    x, y, matrix = draw(seed, n, m)
    expected = (
        sum(k(a, b) for a, b in permutations(x, 2)) / (n * (n - 1))
        + sum(k(a, b) for a, b in permutations(y, 2)) / (m * (m - 1))
        - 2 * sum(k(a, b) for a, b in product(x, y)) / (n * m)
    )
    in_x = torch.arange(n + m) < n
    both_ways = estimators.mmd_unequal(matrix, torch.stack([in_x, ~in_x]))
    assert both_ways.tolist() == pytest.approx([expected, expected])


@pytest.mark.parametrize(
    ("objective", "naive", "term"),
    [
        (objectives.MMD_MP, naive_criterion, h_star),
        (objectives.MMD_D, naive_criterion, h),
        (objectives.MMD_O, naive_criterion, h),
        (objectives.MMD_MP_STAR, naive_criterion, h_swapped),
        (objectives.MMD_MP_WITHOUT_VARIANCE, naive_mean, h_star),
    ],
)
def test_objectives(objective, naive, term):
    x, y, matrix = draw(0, 5, 5)
    assert objective(matrix).item() == pytest.approx(naive(term, x, y))
