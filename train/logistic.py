"""Logistic regression with no intercept of its own, which both recipes' fusions are fitted by."""

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor


def logistic_weights(features: Tensor, labels: Tensor) -> Tensor:
    regression = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features.numpy(), labels.numpy())
    return torch.tensor(regression.coef_[0], dtype=torch.float32)


def pair_weights(differences: Tensor) -> Tensor:
    """Weights for [pairs, signals] of machine less human. With no intercept, a swap only negates."""
    both_orders = torch.cat([-differences, differences])
    return logistic_weights(both_orders, torch.arange(len(both_orders)) >= len(differences))
