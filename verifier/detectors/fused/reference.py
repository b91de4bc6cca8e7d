"""How near a text lies, under the deep kernel, to the human reference set and to the machine one."""

from collections.abc import Mapping

import torch
from torch import Tensor

from verifier.mmd.kernel import DeepKernel

SETS = ("human", "machine")


class References:
    def __init__(self, kernel: DeepKernel, features: Mapping[str, Tensor]) -> None:
        self.kernel = kernel
        with torch.no_grad():
            self.sets = [kernel.embed(features[name]) for name in SETS]

    def distances(self, features: Tensor) -> Tensor:
        """[windows, 2]: Eq. 11 to each set as −log of the mean kernel: the same order, with no ceiling."""
        points = self.kernel.embed(features)
        return -torch.stack(
            [self.kernel.log_mean_similarity(points, members) for members in self.sets], dim=1
        )
