"""Trains the default recipe's deep kernel with MMD-MP, and draws its reference sets."""

import torch
from torch import Tensor

from verifier.folder import Tensors
from verifier.mmd.kernel import DeepKernel, squared_distances
from verifier.mmd.objectives import MMD_MP
from verifier.mmd.training import TrainingSettings, train_kernel
from verifier.phi import PooledPhi

STEPS = 100
LEARNING_RATE = 5e-5
# Starting bandwidths, as multiples of the median squared distance. A narrow κ keeps the generators apart,
# so that base models are not averaged away among the chat models.
PHI_BANDWIDTH = 0.05
Q_BANDWIDTH = 30.0


def fit_kernel(
    human: Tensor, machine: Tensor, phi_weights: Tensors, seed: int, device: str
) -> dict[str, Tensor]:
    """Algorithm 1 on window features, starting from the φ that tuning left."""
    phi = PooledPhi(human.shape[1]).eval()
    phi.load_state_dict(phi_weights)
    sample = torch.cat([human[:500], machine[:500]]).float()
    with torch.no_grad():
        kernel = DeepKernel(
            phi,
            q_bandwidth=Q_BANDWIDTH * _median_distance(sample),
            phi_bandwidth=PHI_BANDWIDTH * _median_distance(phi(sample)),
        )
    settings = TrainingSettings(STEPS, learning_rate=LEARNING_RATE, seed=seed)
    train_kernel(kernel.to(device), MMD_MP, human, machine, settings)
    return kernel.cpu().state_dict()


def draw_references(human: Tensor, machine: Tensor, size: int, seed: int) -> dict[str, Tensor]:
    generator = torch.Generator().manual_seed(seed)
    return {
        name: features[torch.randperm(len(features), generator=generator)[:size]].half()
        for name, features in (("human", human), ("machine", machine))
    }


def _median_distance(points: Tensor) -> float:
    return max(squared_distances(points, points).median().item(), 1e-6)
