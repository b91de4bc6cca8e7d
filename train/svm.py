"""Fits the RBF SVM."""

from collections.abc import Sequence

import torch
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from torch import Tensor

from verifier.detector import svm_features
from verifier.fusion import relative_lengths
from verifier.svm import RbfSvm

from .corpus import Sample
from .sampling import FAMILY_WEIGHTS

TEXT_PENALTY = 3.0
TEXT_WIDTH = 4.0


def fit_svm(
    features: Tensor,
    labels: Tensor,
    penalty: float = 1.0,
    width: float = 1.0,
    standardise: bool = True,
    weights: Tensor | None = None,
) -> RbfSvm:
    """`penalty` is C. `width` divides scikit-learn's default gamma, so a larger one is smoother."""
    inputs = features.double().numpy()
    scaler = StandardScaler().fit(inputs)
    mean, scale = (scaler.mean_, scaler.scale_) if standardise else (0 * scaler.mean_, scaler.scale_**0)
    inputs = (inputs - mean) / scale
    gamma = 1 / (width * inputs.shape[1] * inputs.var())
    svm = SVC(C=penalty, kernel="rbf", gamma=gamma, tol=1e-3)
    svm.fit(inputs, labels.long().numpy(), None if weights is None else weights.numpy())
    parts = (mean, scale, svm.support_vectors_, svm.dual_coef_[0], svm.intercept_[0], gamma)
    return RbfSvm(*(torch.tensor(part) for part in parts))


def fit_text_svm(readings: Tensor, crops: Sequence[Sample]) -> RbfSvm:
    """The default recipe's, on single texts, with both classes weighing the same."""
    lengths = relative_lengths([crop.text for crop in crops])
    labels = torch.tensor([crop.is_machine for crop in crops])
    weights = torch.tensor([FAMILY_WEIGHTS.get(crop.family, 1.0) for crop in crops])
    weights[~labels] = weights[labels].mean()
    return fit_svm(svm_features(readings, lengths), labels, TEXT_PENALTY, TEXT_WIDTH, weights=weights)
