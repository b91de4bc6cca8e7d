"""Swaps a network's linear layers for low-precision ones, leaving the states between blocks in float32.

A few channels of GPT-2 and RoBERTa sit far from zero or swing widely, and would swamp the rest once
rounded. So each layer's input is centred and rescaled by a *profile*, measured once at training.
"""

from collections.abc import Callable, Iterator, Mapping

import torch
from torch import Tensor, nn

from verifier.runtime.cores import on_each_core
from verifier.runtime.hardware import Precision

# AVX2 adds two byte products in 16 bits, which overflows unless the weights keep to 7 bits.
WEIGHT_LEVELS = 63
INPUT_LEVELS = 127
ZERO_POINT = 128
# Float16 ends at 65,504, which a few outputs of some networks come near.
FLOAT16_HEADROOM = 16
# Tensor cores want a product whose width is a multiple of this.
TENSOR_CORE_COLUMNS = 8
# Rows of a weight that are held in float64 at once, while they are in the cache.
FLOAT64_ROWS = 64


class Int8Product:
    """rows @ weight.T on oneDNN's integer kernels.

    Each row has a scale of its own and integer sums are exact, so no row depends on its batch.
    """

    def __init__(self, weight: Tensor) -> None:
        """Overwrites `weight`."""
        self.scales = _largest(weight, 1).clamp_min_(1e-12) / WEIGHT_LEVELS
        levels = weight.div_(self.scales[:, None]).round_().to(torch.int8).contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, rows: Tensor, bias: Tensor) -> Tensor:
        """Overwrites `rows`."""
        step = _largest(rows, 1)[:, None].clamp_min_(1e-20).div_(INPUT_LEVELS)
        # The half makes the cast round to nearest. Only by way of int16 is it vectorised.
        levels = rows.mul_(step.reciprocal()).add_(ZERO_POINT + 0.5).to(torch.int16).to(torch.uint8)
        product = self.of_levels(levels)
        return torch.addcmul(bias, product, step, out=product)

    def of_levels(self, levels: Tensor) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, ZERO_POINT, self.packed, self.scales, self.zero_points,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return product


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, profile: Tensor) -> None:
        super().__init__()
        centre, spread = profile
        # SmoothQuant (Xiao et al., 2023): inputs and weights share each channel's range evenly.
        weight_spread = _largest(weight, 0).clamp_min_(1e-6)
        self.gain = (weight_spread / spread.clamp_min(spread.median() / 4)).sqrt()
        self.offset = -centre * self.gain
        self.bias = _centred_bias(weight, bias, centre)
        self.product = Int8Product(weight / self.gain)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = torch.addcmul(self.offset, inputs.reshape(-1, inputs.shape[-1]), self.gain)
        return self.product(rows, self.bias).view(*inputs.shape[:-1], -1)


class Float16Linear(nn.Module):
    """Returns float32, and suits any network."""

    def __init__(self, weight: Tensor, bias: Tensor, profile: Tensor) -> None:
        super().__init__()
        self.centre = nn.Buffer(profile[0].to(weight.device))
        self.weight = nn.Buffer((weight / FLOAT16_HEADROOM).half())
        self.bias = nn.Buffer(_centred_bias(weight, bias, self.centre))

    def forward(self, inputs: Tensor) -> Tensor:
        centred = torch.sub(inputs, self.centre, out=torch.empty_like(inputs, dtype=torch.float16))
        return self.bias.add(nn.functional.linear(centred, self.weight), alpha=FLOAT16_HEADROOM)


class PlainFloat16Linear(nn.Module):
    """Returns float16, for the attention or GELU that follows: faster, for networks that need no headroom."""

    def __init__(self, weight: Tensor, bias: Tensor, profile: Tensor) -> None:
        super().__init__()
        self.outputs, rounded, spare = len(weight), weight.half(), -len(weight) % TENSOR_CORE_COLUMNS
        # The bias makes up for what rounding the weights does to the mean input.
        bias = _centred_bias(weight - rounded, bias, profile[0].to(weight.device))
        self.weight = nn.Buffer(nn.functional.pad(rounded, (0, 0, 0, spare)).contiguous())
        self.bias = nn.Buffer(nn.functional.pad(bias.half(), (0, spare)))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = nn.functional.linear(inputs.half(), self.weight, self.bias)
        return outputs if len(self.weight) == self.outputs else outputs[..., : self.outputs]


LinearFactory = Callable[[Tensor, Tensor, Tensor], nn.Module]
LINEARS: Mapping[Precision, LinearFactory] = {"int8": Int8Linear, "float16": Float16Linear}
PLAIN_LINEARS: Mapping[Precision, LinearFactory] = {**LINEARS, "float16": PlainFloat16Linear}


def measure_profile(network: nn.Module, run: Callable[[], object]) -> dict[str, Tensor]:
    """The mean and the standard deviation of each linear layer's input channels while `run` runs."""
    moments: dict[str, list[Tensor]] = {name: [] for name, _ in _linear_layers(network)}

    def recorder(name: str) -> Callable[[nn.Module, tuple[Tensor, ...]], None]:
        def record(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            rows = inputs[0].flatten(0, -2).double()
            moments[name].append(torch.stack([(rows**power).sum(0) for power in range(3)]))

        return record

    hooks = [layer.register_forward_pre_hook(recorder(name)) for name, layer in _linear_layers(network)]
    with torch.no_grad():
        run()
    for hook in hooks:
        hook.remove()
    profile = {}
    for name in filter(moments.get, moments):
        # Sorted, since batches on different cores finish in no set order.
        count, total, squares = torch.stack(moments[name]).sort(0).values.sum(0)
        mean = total / count
        profile[name] = torch.stack([mean, (squares / count - mean**2).clamp_min(1e-12).sqrt()]).float().cpu()
    return profile


def lower_precision(
    network: nn.Module,
    profile: Mapping[str, Tensor],
    precision: Precision,
    linears: Mapping[Precision, LinearFactory] = LINEARS,
    workers: int = 1,
    tuned: Callable[[str, Tensor], Tensor] = lambda name, weight: weight,
) -> None:
    """Replaces, in place, each layer that `profile` names, by one with its `tuned` weight."""
    if precision == "float32":
        return

    def lowered(name: str) -> nn.Module:
        layer = network.get_submodule(name)
        weight = layer.get_parameter("weight").data
        weight = weight.T if _is_transposed(layer) else weight
        bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.get_parameter("bias").data
        return linears[precision](tuned(name, weight), bias, profile[name])

    for name, layer in on_each_core(lowered, profile, workers):
        network.set_submodule(name, layer)


def _largest(values: Tensor, dim: int) -> Tensor:
    """In magnitude, without a copy of `values`."""
    return torch.maximum(values.amax(dim), values.amin(dim).neg_())


def _linear_layers(network: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    layers = network.named_modules()
    return ((name, layer) for name, layer in layers if isinstance(layer, nn.Linear) or _is_transposed(layer))


def _is_transposed(layer: nn.Module) -> bool:
    """GPT-2's linear layer, ours or transformers', known by its name to spare that import."""
    return type(layer).__name__ == "Conv1D"


def _centred_bias(weight: Tensor, bias: Tensor, centre: Tensor) -> Tensor:
    # In float64 the result does not depend on how many threads share the sum.
    shift = torch.cat([rows.double() @ centre.double() for rows in weight.split(FLOAT64_ROWS)])
    return (bias + shift).float()
