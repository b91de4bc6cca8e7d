"""Corrects the SVM where it errs on new texts, while its stored support vectors hold their margins.

Solving the SVM again on the support vectors and the new texts would forget: the texts that it got
right are gone, and they are what held the boundary in place.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from sklearn.kernel_ridge import KernelRidge
from torch import Tensor

from verifier.detectors.fused.fusion import relative_lengths
from verifier.detectors.fused.signals import svm_features
from verifier.detectors.svm import RbfSvm
from verifier.runtime.folder import Tensors

from ..data.samples import Crop

# A new crop weighs as this many stored vectors, and all together as at most this share of them.
CROP_WEIGHT, MOST_SHARE = 2.0, 0.25
# Of either kind, since time grows with their cube.
MAX_VECTORS = 2500


def adapt_svm(stored: Tensors, readings: Tensor, crops: Sequence[Crop]) -> Tensors:
    """Adds a ridge regression under the SVM's own kernel: of each crop's hinge loss, up to 1, and of zero."""
    old = RbfSvm(**stored)
    features = svm_features(readings, relative_lengths([len(crop.text) for crop in crops]))
    signs = torch.tensor([1.0 if crop.is_machine else -1.0 for crop in crops])
    errors = signs * (1 - signs * old.margin(features)).clamp(0, 1)
    erring = errors.nonzero()[:MAX_VECTORS, 0]
    if not len(erring):
        return stored
    added = (features[erring].double() - old.mean) / old.scale
    held = torch.arange(0, len(old.support), 1 + len(old.support) // MAX_VECTORS)
    weight = min(CROP_WEIGHT, MOST_SHARE * len(old.support) / len(added))
    ridge = KernelRidge(kernel="rbf", gamma=old.gamma.item()).fit(
        torch.cat([old.support[held].double(), added]).numpy(),
        [0.0] * len(held) + errors[erring].tolist(),
        [len(old.support) / len(held)] * len(held) + [weight] * len(added),
    )
    changes, new_weights = torch.tensor(ridge.dual_coef_).split([len(held), len(added)])
    weights = torch.cat([old.weights.double().index_add(0, held, changes), new_weights])
    return vars(replace(old, support=torch.cat([old.support.double(), added]), weights=weights))
