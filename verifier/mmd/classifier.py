"""The classifier behind the baselines CE-Classifier, C2ST-S and C2ST-L."""

from torch import Tensor, nn


class Classifier(nn.Module):
    """A kernel's φ, with `width` outputs, under a binary classifier."""

    def __init__(self, phi: nn.Module, width: int) -> None:
        super().__init__()
        self.phi = phi
        self.head = nn.Linear(width, 1)

    def forward(self, features: Tensor) -> Tensor:
        """The log-odds that each row is machine-written, [n]: CE-Classifier's score."""
        log_odds: Tensor = self.head(self.phi(features.to(self.head.weight)))
        return log_odds.squeeze(1)
