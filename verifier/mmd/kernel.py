"""The deep kernel of Eq. 2."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn


class Centred:
    """Points about their mean: |a|² + |b|² − 2ab cancels badly far from the origin, where features lie."""

    def __init__(self, points: Tensor) -> None:
        self.given, self.centre = points, points.detach().mean(0)
        self.points = points - self.centre
        self.norms = self.points.square().sum(1)

    def squared_distances(self, others: Tensor) -> Tensor:
        """[len(others), len(points)]. A row does not depend on the other rows."""
        same = others is self.given
        rows = self.points if same else others - self.centre
        distances = (rows.square().sum(1)[:, None] + self.norms - 2 * rows @ self.points.T).clamp_min(0)
        return distances.diagonal_scatter(distances.new_zeros(len(rows))) if same else distances


@dataclass(frozen=True)
class Embedding:
    """Points as a kernel sees them. Embed a set once to compare it many times."""

    flat: Tensor  # [n, everything else]: what q sees
    deep: Tensor  # [n, width of φ]: what κ sees; no columns without a φ

    def __len__(self) -> int:
        return len(self.flat)

    def __getitem__(self, rows: slice | Tensor) -> "Embedding":
        return Embedding(self.flat[rows], self.deep[rows])

    @cached_property
    def centred(self) -> tuple[Centred, Centred]:
        return Centred(self.flat), Centred(self.deep)


class DeepKernel(nn.Module):
    """Eq. 2: k(x, y) = [(1 − ε) · κ(φ(x), φ(y)) + ε] · q(x, y), or q alone without a φ (MMD-O).

    As in the authors' code, each Gaussian is exp(−distance² / bandwidth) with no factor 2, and both
    bandwidths and ε are squares of free parameters. The arguments are their starting values; an ε that
    starts at 0 stays there, which leaves κ no floor.
    """

    def __init__(
        self,
        phi: nn.Module | None,
        *,
        q_bandwidth: float,
        phi_bandwidth: float = 45.0,
        epsilon: float = 1e-10,
    ) -> None:
        super().__init__()
        if not (q_bandwidth > 0 and phi_bandwidth > 0 and 0 <= epsilon < 1):
            raise ValueError("Bandwidths must be positive, and epsilon at least 0 and below 1.")
        self.phi = phi
        self.q_bandwidth_root = nn.Parameter(torch.tensor(math.sqrt(q_bandwidth)))
        self.phi_bandwidth_root = nn.Parameter(torch.tensor(math.sqrt(phi_bandwidth)))
        self.epsilon_root = nn.Parameter(torch.tensor(math.sqrt(epsilon)))

    def embed(self, features: Tensor) -> Embedding:
        """Features are [n, d] or [n, tokens, d], on any device and in any precision."""
        features = features.to(self.epsilon_root)
        flat = features.flatten(1)
        return Embedding(flat, flat[:, :0] if self.phi is None else self.phi(features))

    def log_matrix(self, a: Embedding, b: Embedding) -> Tensor:
        """log k, [len(a), len(b)]: finite where k itself underflows to 0."""
        flat, deep = b.centred
        log_q = -flat.squared_distances(a.flat) / self.q_bandwidth_root.square()
        if self.phi is None:
            return log_q
        log_kappa = -deep.squared_distances(a.deep) / self.phi_bandwidth_root.square()
        limits = torch.finfo(log_q.dtype)
        epsilon = self.epsilon_root.square().clamp_max(1 - limits.eps)
        # The clamp keeps the gradient finite at ε = 0.
        log_epsilon = torch.where(epsilon > 0, epsilon.clamp_min(limits.tiny).log(), -math.inf)
        return torch.logaddexp(torch.log1p(-epsilon) + log_kappa, log_epsilon) + log_q

    def matrix(self, a: Embedding, b: Embedding) -> Tensor:
        """k, [len(a), len(b)]."""
        return self.log_matrix(a, b).exp()

    def log_mean_similarity(self, points: Embedding, reference: Embedding) -> Tensor:
        """log of each point's mean kernel to the reference set, [len(points)].

        Since k(y, y) = 1, Eq. 11 is a constant less twice that mean: this falls as Eq. 11 rises, and
        still tells points apart that are far from the whole reference set.
        """
        return self.log_matrix(points, reference).logsumexp(1) - math.log(len(reference))

    def forward(self, features: Tensor) -> Tensor:
        """k between all rows of `features`, [n, n]."""
        points = self.embed(features)
        return self.matrix(points, points)
