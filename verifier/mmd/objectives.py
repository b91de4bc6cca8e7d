"""What a kernel can be trained to maximise."""

from dataclasses import dataclass

from torch import Tensor

from verifier.mmd.estimators import blocks, mmd_terms, power_criterion, u_statistic


@dataclass(frozen=True)
class Objective:
    """Which parts of Eq. 3 a method keeps."""

    name: str
    gathers_humans: bool = True  # k(x, x′)
    gathers_machines: bool = True  # k(y, y′)
    uses_variance: bool = True
    uses_phi: bool = True

    def __call__(self, matrix: Tensor) -> Tensor:
        """The objective of a [2n, 2n] kernel matrix: n human points, then n machine ones."""
        xx, xy, yy = blocks(matrix, len(matrix) // 2)
        terms = mmd_terms(xx * self.gathers_humans, xy, yy * self.gathers_machines)
        return power_criterion(terms) if self.uses_variance else u_statistic(terms)


MMD_MP = Objective("MMD-MP", gathers_machines=False)
MMD_D = Objective("MMD-D")
MMD_O = Objective("MMD-O", uses_phi=False)
MMD_MP_STAR = Objective("MMD-MP*", gathers_humans=False)  # Appendix G
MMD_MP_WITHOUT_VARIANCE = Objective(  # Appendix E
    "MMD-MP without variance", gathers_machines=False, uses_variance=False
)
OBJECTIVES = (MMD_O, MMD_D, MMD_MP_STAR, MMD_MP_WITHOUT_VARIANCE, MMD_MP)
