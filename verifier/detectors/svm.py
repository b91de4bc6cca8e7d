"""A fitted RBF SVM as plain tensors, so that a model folder needs no pickle."""

from dataclasses import dataclass
from math import log

import torch
from torch import Tensor

ROWS = 512  # whose kernel to all support vectors is held at once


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
        standard = (features.double() - self.mean) / self.scale
        support, weights = self.support.double(), self.weights.double()
        rate = -self.gamma / log(2)  # `exp2` is the faster
        kernels = (torch.cdist(rows, support).square_().mul_(rate).exp2_() for rows in standard.split(ROWS))
        return (torch.cat([kernel @ weights for kernel in kernels]) + self.intercept).float()
