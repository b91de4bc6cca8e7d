"""A fitted RBF SVM as plain tensors, so that a model folder needs no pickle."""

from dataclasses import dataclass

import torch
from torch import Tensor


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
        kernel = torch.exp(-self.gamma * torch.cdist(standard, self.support.double()) ** 2)
        return (kernel @ self.weights.double() + self.intercept).float()
