"""Algorithm 1: one seeded loop for every kernel and for the classifier baselines."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from verifier.errors import VerifierError
from verifier.mmd.classifier import Classifier
from verifier.mmd.kernel import DeepKernel
from verifier.mmd.objectives import Objective

OnStep = Callable[[int, float], None]  # steps done, and the objective of the last one


@dataclass(frozen=True)
class TrainingSettings:
    """The defaults are the paper's. The seed fixes batches and dropout, not the starting weights."""

    steps: int
    batch_size: int = 200  # of each class; the smaller class's size if that is less
    learning_rate: float = 5e-5
    weight_decay: float = 0.0  # decoupled, and on weight matrices alone
    seed: int = 0


def train_kernel(
    kernel: DeepKernel,
    objective: Objective,
    human: Tensor,
    machine: Tensor,
    settings: TrainingSettings,
    on_step: OnStep | None = None,
) -> list[float]:
    """Train `kernel` in place, leave it in evaluation mode, and return each step's objective.

    Features may lie on any device in any precision: only a batch at a time moves to the kernel's.
    """
    if objective.uses_phi != (kernel.phi is not None):
        needed = "with" if objective.uses_phi else "without"
        raise ValueError(f"{objective.name} trains a kernel {needed} a φ.")
    return _maximise(kernel, objective, human, machine, settings, on_step)


def train_classifier(
    classifier: Classifier,
    human: Tensor,
    machine: Tensor,
    settings: TrainingSettings,
    on_step: OnStep | None = None,
) -> list[float]:
    """As `train_kernel`, with minus the cross-entropy as the objective."""
    return _maximise(classifier, _log_likelihood, human, machine, settings, on_step)


def _log_likelihood(log_odds: Tensor) -> Tensor:
    human, machine = log_odds.chunk(2)
    return nn.functional.logsigmoid(torch.cat([-human, machine])).mean()


def _maximise(
    model: nn.Module,
    objective: Callable[[Tensor], Tensor],
    human: Tensor,
    machine: Tensor,
    settings: TrainingSettings,
    on_step: OnStep | None,
) -> list[float]:
    size = min(settings.batch_size, len(human), len(machine))
    if size < 2:
        raise VerifierError(
            f"A batch needs at least 2 human and 2 machine points, but would hold {size} of each: "
            "give more texts or a larger batch size."
        )
    parameters = list(model.parameters())
    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in parameters if p.ndim >= 2], "weight_decay": settings.weight_decay},
            {"params": [p for p in parameters if p.ndim < 2], "weight_decay": 0.0},
        ],
        lr=settings.learning_rate,
    )
    batches = torch.Generator().manual_seed(settings.seed)
    history: list[float] = []
    with torch.random.fork_rng(devices=range(torch.accelerator.device_count())), torch.enable_grad():
        torch.manual_seed(settings.seed)
        for step in range(1, settings.steps + 1):
            model.train()
            batch = [side[torch.randperm(len(side), generator=batches)[:size]] for side in (human, machine)]
            value = objective(model(torch.cat(batch)))
            history.append(value.item())
            if not math.isfinite(history[-1]):
                raise VerifierError(
                    f"The objective became {history[-1]} at step {step}: "
                    "check that the features are finite, or lower the learning rate."
                )
            (-value).backward()
            optimiser.step()
            optimiser.zero_grad()
            if on_step:
                on_step(step, history[-1])
    model.eval()
    return history
