"""Trains the default recipe's deep kernel with MMD-MP, and draws its reference sets."""

import torch
from torch import Tensor

from verifier.folder import Tensors
from verifier.mmd.classifier import Classifier
from verifier.mmd.kernel import DeepKernel, squared_distances
from verifier.mmd.objectives import MMD_MP
from verifier.mmd.training import TrainingSettings, train_classifier, train_kernel
from verifier.phi import PooledPhi

STEPS = 100
LEARNING_RATE = 5e-5
# Starting bandwidths, as multiples of the median squared distance. A narrow κ keeps the generators apart,
# so that base models are not averaged away among the chat models.
PHI_BANDWIDTH = 0.05
Q_BANDWIDTH = 30.0
PHI_PASSES, PHI_BATCH, PHI_LEARNING_RATE = 4, 32, 5e-4


def fit_phi(human: Tensor, machine: Tensor, seed: int) -> dict[str, Tensor]:
    """A classifier's φ, for an untuned extractor: MMD-MP ends better from it than from a random one."""
    torch.manual_seed(seed)
    phi = PooledPhi(human.shape[1])
    phi.standardise_on(torch.cat([human, machine]))
    settings = TrainingSettings(
        1 + PHI_PASSES * len(human) // PHI_BATCH, PHI_BATCH, PHI_LEARNING_RATE, seed=seed
    )
    train_classifier(Classifier(phi, phi.output_size), human, machine, settings)
    return phi.state_dict()


def fit_kernel(
    human: Tensor, machine: Tensor, phi_weights: Tensors, seed: int, device: str
) -> dict[str, Tensor]:
    """Algorithm 1 on window features, starting from a φ that already tells the classes apart."""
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
