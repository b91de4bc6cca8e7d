"""Fits the RBF SVM."""

import torch
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from torch import Tensor

from verifier.detectors.svm import RbfSvm


def fit_svm(
    features: Tensor,
    labels: Tensor,
    penalty: float = 1.0,
    width: float = 1.0,
    standardise: bool = True,
) -> RbfSvm:
    """`penalty` is C. `width` divides scikit-learn's default gamma, so a larger one is smoother."""
    inputs = features.double().numpy()
    scaler = StandardScaler().fit(inputs)
    mean, scale = (scaler.mean_, scaler.scale_) if standardise else (0 * scaler.mean_, scaler.scale_**0)
    inputs = (inputs - mean) / scale
    gamma = 1 / (width * inputs.shape[1] * inputs.var())
    svm = SVC(C=penalty, kernel="rbf", gamma=gamma, tol=1e-3)
    svm.fit(inputs, labels.long().numpy())
    parts = (mean, scale, svm.support_vectors_, svm.dual_coef_[0], svm.intercept_[0], gamma)
    return RbfSvm(*(torch.tensor(part) for part in parts))
