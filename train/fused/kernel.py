"""Trains the default recipe's deep kernel with MMD-MP, and draws its reference sets."""

from collections.abc import Sequence

import torch
from torch import Tensor

from verifier.chunks import CHUNK_CHARACTERS, chunks
from verifier.detectors.extractor import Extractor, ExtractorSettings
from verifier.detectors.fused.kernel_signal import FILES
from verifier.detectors.fused.phi import PooledPhi
from verifier.mmd.kernel import Centred, DeepKernel
from verifier.mmd.objectives import MMD_MP
from verifier.mmd.training import TrainingSettings, train_kernel
from verifier.progress import track
from verifier.runtime.folder import Tensors
from verifier.runtime.hardware import Hardware

from ..data.samples import Crop

STEPS = 100
LEARNING_RATE = 5e-5
# Starting bandwidths, as multiples of the median squared distance. A narrow κ keeps the generators apart,
# so that base models are not averaged away among the chat models.
PHI_BANDWIDTH = 0.05
Q_BANDWIDTH = 30.0
PROFILE_TEXTS = 48


def fit_kernel_signal(
    settings: ExtractorSettings,
    lora: Tensors,
    phi: Tensors,
    crops: Sequence[Crop],
    reference_size: int,
    hardware: Hardware,
    seed: int,
) -> dict[str, Tensors]:
    """The files of a `KernelSignal`, for a tuned extractor and the φ that it was tuned under."""
    extractor = Extractor(settings, hardware)
    extractor.merge_lora(lora)
    profile = extractor.measure_profile([crop.text for crop in crops[:PROFILE_TEXTS]])
    extractor.lower_precision(profile)
    human, machine = (
        window_features(extractor, [crop.text for crop in crops if crop.is_machine == label])
        for label in (False, True)
    )
    kernel = fit_kernel(human, machine, phi, seed, hardware.device)
    references = draw_references(human, machine, reference_size, seed)
    return dict(zip(FILES, (lora, profile, kernel, references), strict=True))


def window_features(extractor: Extractor, texts: Sequence[str]) -> Tensor:
    parts = track(list(chunks(texts, len, CHUNK_CHARACTERS["cpu"])), "reading features for the kernel")
    return torch.cat([features.cpu() for part in parts for _, features in extractor.read(part)])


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
    return max(Centred(points).squared_distances(points).median().item(), 1e-6)
