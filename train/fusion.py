"""Fits and calibrates the fusion, on topics and sources that no earlier stage saw."""

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from verifier.fusion import Fusion, fusion_terms


def fit_fusion(margin: Tensor, distances: Tensor, lengths: Tensor) -> Fusion:
    """Rows alternate a human and a machine text of one genre and length, so they serve as pairs too."""
    terms = fusion_terms(margin, distances, lengths)
    weights = _logistic_weights(terms.flatten(1), torch.arange(len(terms)) % 2).view(terms.shape[1:])
    return Fusion(weights, fit_pair_scale((terms * weights).sum((1, 2))))


def fit_pair_scale(scores: Tensor) -> Tensor:
    """The factor that turns a difference of two scores into log-odds. Scores alternate human and machine."""
    human, machine = scores.view(-1, 2).T
    return pair_weights((machine - human)[:, None])[0]


def pair_weights(differences: Tensor) -> Tensor:
    """Logistic weights for [pairs, signals] of machine less human. With no intercept, a swap only negates."""
    both_orders = torch.cat([-differences, differences])
    return _logistic_weights(both_orders, torch.arange(len(both_orders)) >= len(differences))


def _logistic_weights(features: Tensor, labels: Tensor) -> Tensor:
    regression = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features.numpy(), labels.numpy())
    return torch.tensor(regression.coef_[0], dtype=torch.float32)
