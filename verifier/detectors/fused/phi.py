"""The default recipe's φ of Eq. 2: a small network on the extractor's pooled features."""

import torch
from torch import Tensor, nn


class PooledPhi(nn.Module):
    def __init__(self, feature_size: int, hidden_size: int = 128, output_size: int = 32) -> None:
        super().__init__()
        self.output_size = output_size
        self.centre = nn.Buffer(torch.zeros(feature_size))
        self.spread = nn.Buffer(torch.ones(feature_size))
        self.layers = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(feature_size, hidden_size),
            nn.GELU(),
            nn.Linear(hidden_size, output_size),
        )

    def standardise_on(self, features: Tensor) -> None:
        self.centre.copy_(features.mean(0))
        self.spread.copy_(features.std(0).clamp_min(1e-4))

    def forward(self, features: Tensor) -> Tensor:
        embedded: Tensor = self.layers((features - self.centre) / self.spread)
        return embedded
