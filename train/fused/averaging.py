"""Averages the states that one run of tuning passed through (Izmailov et al., 2018).

Late steps fit the training sources at the expense of other writers, and the earlier states make up for that.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from verifier.runtime.folder import Tensors

# A state whose ROC-AUC is further below the best had not learnt the task yet, or had overfitted.
MAX_SHORTFALL = 0.03


def average_states(
    states: Sequence[Mapping[str, Tensors]], validation: Sequence[float]
) -> dict[str, dict[str, Tensor]]:
    """`validation` has each state's ROC-AUC."""
    least = max(validation) - MAX_SHORTFALL
    good = [state for state, figure in zip(states, validation, strict=True) if figure >= least]
    return {
        part: {
            name: torch.stack([state[part][name] for state in good]).float().mean(0).to(weight.dtype)
            for name, weight in weights.items()
        }
        for part, weights in good[0].items()
    }
