"""Algorithm 3: single sentences against a reference set of human ones."""

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from verifier.mmd.estimators import mmd_to_reference
from verifier.mmd.kernel import DeepKernel

BATCH_SIZE = 128


@torch.no_grad()
def distances_to_reference(kernel: DeepKernel, reference: Tensor, features: Tensor) -> Tensor:
    """Eq. 11 for each row of `features`, on the CPU: the larger, the less like the reference set."""
    humans = kernel.embed(reference)
    xx = kernel.log_matrix(humans, humans).cpu().double().exp()
    # In single precision, the constant in Eq. 11 would round small kernel values away.
    batches = (kernel.log_matrix(kernel.embed(batch), humans) for batch in features.split(BATCH_SIZE))
    return torch.cat([mmd_to_reference(xx, log_yx.cpu().double().exp()) for log_yx in batches])


def auroc(human_scores: Tensor, machine_scores: Tensor) -> float:
    """The chance that a machine's sentence scores above a human's."""
    is_machine = [False] * len(human_scores) + [True] * len(machine_scores)
    return float(roc_auc_score(is_machine, torch.cat([human_scores, machine_scores]).tolist()))
