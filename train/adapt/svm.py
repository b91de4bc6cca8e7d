"""Refits the SVM on its own support vectors, which alone would give it back, and on new texts."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from sklearn.svm import SVC
from torch import Tensor

from verifier.detectors.fused.fusion import relative_lengths
from verifier.detectors.fused.signals import svm_features
from verifier.detectors.svm import RbfSvm
from verifier.runtime.folder import Tensors

from ..data.samples import Crop


def adapt_svm(stored: Tensors, readings: Tensor, crops: Sequence[Crop]) -> Tensors:
    """The standardisation and the kernel's width stay, since the stored vectors were chosen under them."""
    old = RbfSvm(**stored)
    features = svm_features(readings, relative_lengths([len(crop.text) for crop in crops]))
    inputs = torch.cat([old.support.double(), (features.double() - old.mean) / old.scale])
    labels = torch.cat([old.weights > 0, torch.tensor([crop.is_machine for crop in crops])])
    # A vector on the wrong side of the margin weighs exactly C.
    svm = SVC(C=old.weights.abs().max().item(), gamma=old.gamma.item()).fit(inputs.numpy(), labels.numpy())
    support, weights, intercept = map(
        torch.tensor, (svm.support_vectors_, svm.dual_coef_[0], svm.intercept_[0])
    )
    return vars(replace(old, support=support, weights=weights, intercept=intercept))
