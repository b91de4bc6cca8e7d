"""Lets gradients pass through a frozen int8 layer, in int8 too (SwitchBack; Wortsman et al., 2023)."""

from typing import Any

import torch
from torch import Tensor

from verifier.runtime.precision import LINEARS, Int8Linear, Int8Product


class DifferentiableInt8Linear(Int8Linear):
    def __init__(self, weight: Tensor, bias: Tensor, profile: Tensor) -> None:
        super().__init__(weight, bias, profile)
        self.transposed = Int8Product(weight.T.clone())
        self.no_bias = torch.zeros(weight.shape[1])

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Int8Function.apply(inputs, self)  # type: ignore[no-untyped-call]
        return outputs


class _Int8Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: DifferentiableInt8Linear) -> Tensor:
        context.layer = layer
        return Int8Linear.forward(layer, inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        rows = gradient.flatten(0, -2).clone()
        return context.layer.transposed(rows, context.layer.no_bias).view(*gradient.shape[:-1], -1), None


DIFFERENTIABLE_LINEARS = {**LINEARS, "int8": DifferentiableInt8Linear}
