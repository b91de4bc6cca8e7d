"""The paper's estimators, as functions of kernel matrices.

x is the human sample and y the machine one. `xx`, `xy` and `yy` are the blocks of the kernel matrix.
"""

from torch import Tensor

REGULARISER = 1e-8  # λ


def blocks(matrix: Tensor, n: int) -> tuple[Tensor, Tensor, Tensor]:
    """xx, xy and yy of a pooled sample whose first `n` points are x."""
    return matrix[..., :n, :n], matrix[..., :n, n:], matrix[..., n:, n:]


def mpp_terms(xx: Tensor, xy: Tensor) -> Tensor:
    """H* of Eq. 6, [n, n]."""
    return xx - xy - xy.mT


def mmd_terms(xx: Tensor, xy: Tensor, yy: Tensor) -> Tensor:
    """H of Eq. 1, [n, n]."""
    return mpp_terms(xx, xy) + yy


def u_statistic(terms: Tensor) -> Tensor:
    """The mean of a square matrix without its diagonal."""
    n = terms.shape[-1]
    return (terms.sum((-2, -1)) - terms.diagonal(dim1=-2, dim2=-1).sum(-1)) / (n * (n - 1))


def mmd_unbiased(xx: Tensor, xy: Tensor, yy: Tensor) -> Tensor:
    """Eq. 1: MMD² of two samples of one size."""
    return u_statistic(mmd_terms(xx, xy, yy))


def mpp_unbiased(xx: Tensor, xy: Tensor) -> Tensor:
    """Eq. 6: the multi-population proxy, which is Eq. 1 without yy."""
    return u_statistic(mpp_terms(xx, xy))


def variance(terms: Tensor) -> Tensor:
    """Eq. 8 of H*, and σ² in Eq. 3 of H: four times the variance of the row means."""
    return 4 * terms.mean(-1).var(-1, correction=0)


def power_criterion(terms: Tensor) -> Tensor:
    """Ĵ: Eq. 3 of H, and Eq. 7 of H*."""
    return u_statistic(terms) / (variance(terms) + REGULARISER).sqrt()


def mmd_to_reference(xx: Tensor, yx: Tensor) -> Tensor:
    """Eq. 11 for m test points: [n, n] and [m, n] to [m]. Takes k(y, y) = 1, as it is in Eq. 2."""
    return xx.mean() - 2 * yx.mean(-1) + 1


def mmd_unequal(matrix: Tensor, in_x: Tensor) -> Tensor:
    """Unbiased MMD² of samples of any sizes from 2 up, for each way of splitting one pooled sample.

    `matrix` is [n, n], `in_x` is [splits, n] booleans, and the result is [splits]. Unlike Eq. 1, this
    pairs no x with a y, so it keeps all of xy.
    """
    x = in_x.to(matrix)
    y = 1 - x
    n, m = x.sum(-1), y.sum(-1)
    apart = matrix - matrix.diagonal().diag()
    to_x = x @ apart  # [splits, n]: each point's summed kernel to x
    to_y = apart.sum(0) - to_x
    xx, xy, yy = (to_x * x).sum(-1), (to_x * y).sum(-1), (to_y * y).sum(-1)
    # Permuting whole documents can leave a side with a lone point, and so with no pairs.
    return xx / (n * (n - 1)).clamp_min(1) - 2 * xy / (n * m) + yy / (m * (m - 1)).clamp_min(1)


def mmd_paired(matrix: Tensor, in_x: Tensor) -> Tensor:
    """Eq. 1 for each way of halving one pooled sample, with the arguments of `mmd_unequal`."""
    if (2 * in_x.sum(-1) != len(matrix)).any():
        raise ValueError("Eq. 1 needs two samples of one size; mmd_unequal takes any.")
    order = (~in_x).to(matrix.device).argsort(dim=-1, stable=True)
    return mmd_unbiased(*blocks(matrix[order[:, :, None], order[:, None, :]], len(matrix) // 2))
