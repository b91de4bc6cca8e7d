"""Algorithm 2: permutation tests of whether two samples come from one distribution."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from verifier.errors import VerifierError
from verifier.mmd.estimators import mmd_unequal

LEVEL = 0.05
PERMUTATIONS = 999
TIE_TOLERANCE = 1e-9  # of the largest statistic: rounding must not break ties


@dataclass(frozen=True)
class PermutationTest:
    statistic: float
    exceeding: int  # b: how many permutations reached the statistic
    permutations: int  # B

    @property
    def p_value(self) -> float:
        """(b + 1)/(B + 1). The paper's b/B can be 0, and rejects a true hypothesis too often."""
        return (self.exceeding + 1) / (self.permutations + 1)

    def rejects(self, level: float = LEVEL) -> bool:
        return self.p_value <= level


def smallest_p_value(first: int, second: int) -> float:
    """The least that so many units a side can show, however many permutations are drawn."""
    mirror_images = 2 if first == second else 1
    return mirror_images / math.comb(first + second, first)


def mmd_test(
    matrix: Tensor,
    n: int,
    *,
    groups: Tensor | None = None,
    estimator: Callable[[Tensor, Tensor], Tensor] = mmd_unequal,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> PermutationTest:
    """Test the first `n` points of a kernel matrix against the others.

    Points with one label in `groups`, such as a document's sentences, change sides together.
    `estimator=mmd_paired` is Eq. 1, as published.
    """
    statistic = partial(estimator, matrix.detach().cpu().double())
    return _permutation_test(statistic, len(matrix), n, groups, permutations, seed)


def classifier_test(
    scores: Tensor, n: int, *, permutations: int = PERMUTATIONS, seed: int = 0
) -> PermutationTest:
    """Test the first `n` scores' mean against the others': C2ST-L of log-odds, C2ST-S of their signs."""
    scores = scores.detach().cpu().double()

    def difference_of_means(in_x: Tensor) -> Tensor:
        return ((scores * in_x).sum(1) / n - (scores * ~in_x).sum(1) / (len(scores) - n)).abs()

    return _permutation_test(difference_of_means, len(scores), n, None, permutations, seed)


def _permutation_test(
    statistic: Callable[[Tensor], Tensor],
    size: int,
    n: int,
    groups: Tensor | None,
    permutations: int,
    seed: int,
) -> PermutationTest:
    if min(n, size - n) < 2:
        raise VerifierError(f"The samples hold {n} and {size - n} points: give at least 2 in each.")
    values = statistic(_splits(torch.arange(size) if groups is None else groups, n, permutations, seed))
    if not values.isfinite().all():
        raise VerifierError("The test statistic is not finite: check the features for NaN and infinity.")
    reached = values[1:] >= values[0] - TIE_TOLERANCE * values.abs().max()
    return PermutationTest(values[0].item(), int(reached.sum()), permutations)


def _splits(groups: Tensor, n: int, permutations: int, seed: int) -> Tensor:
    """Which points are on the first side, [1 + permutations, points]. Row 0 is the observed split."""
    labels, unit = groups.cpu().unique(return_inverse=True)
    observed = torch.isin(torch.arange(len(labels)), unit[:n])
    if observed[unit[n:]].any():
        raise ValueError("A group has points in both samples; give each sample labels of its own.")
    generator = torch.Generator().manual_seed(seed)
    orders = torch.rand(permutations, len(labels), generator=generator, dtype=torch.float64).argsort(1)
    return torch.cat([observed[None], observed[orders]])[:, unit]
