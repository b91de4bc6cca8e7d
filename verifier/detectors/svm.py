"""A fitted RBF SVM as plain tensors, so that a model folder needs no pickle."""

from dataclasses import dataclass
from math import log

import torch
from torch import Tensor
from torch.nn.functional import pad

ROWS = 16  # whose kernel to all support vectors is held at once, while it is in the cache


@dataclass(frozen=True)
class RbfSvm:
    """Store it with `vars(svm)`, and restore it with `RbfSvm(**tensors)`."""

    mean: Tensor  # [features], subtracted from the input
    scale: Tensor  # [features], dividing it
    support: Tensor  # [vectors, features], already standardised
    weights: Tensor  # [vectors]
    intercept: Tensor
    gamma: Tensor

    def margin(self, features: Tensor) -> Tensor:
        """[cases]: positive for class 1."""
        rows, support = (features.double() - self.mean) / self.scale, self.support.double()
        # With these columns, one product gives each |a|² − 2ab + |b|². `exp2` is faster than `exp`.
        left = pad(torch.cat([rows, _squared_norms(rows)], dim=1), (0, 1), value=1)
        right = torch.cat([pad(-2 * support, (0, 1), value=1), _squared_norms(support)], dim=1)
        right, weights = (-self.gamma / log(2) * right).T.contiguous(), self.weights.double()
        sums = [(part @ right).exp2_() @ weights for part in left.split(ROWS)]
        return (torch.cat(sums) + self.intercept).float()


def _squared_norms(rows: Tensor) -> Tensor:
    return rows.square().sum(1, keepdim=True)
