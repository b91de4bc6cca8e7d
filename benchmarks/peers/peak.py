"""The bare matrix product, which no detector can outrun, and how much of it a piece of work asks for."""

from collections.abc import Callable
from math import prod
from timeit import repeat
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from verifier.runtime.hardware import Hardware
from verifier.runtime.precision import Int8Product

SIZES = {"cpu": (512, 1024, 2048), "cuda": (4096, 8192)}
TRIALS = 10


def operations(run: Callable[[], object], hardware: Hardware) -> int:
    """Multiplications and additions in the linear layers that `run` runs. Attention is left out."""

    def int8_operations(rows: torch.Size, *_: Any, out_shape: torch.Size, **__: Any) -> int:
        return 2 * prod(rows) * out_shape[-1]

    int8 = {torch.ops.onednn.qlinear_pointwise: int8_operations} if hardware.precision == "int8" else {}
    with FlopCounterMode(display=False, custom_mapping=int8) as counter:
        run()
    counts = counter.get_flop_counts()["Global"]
    return sum(counts.get(kernel, 0) for kernel in int8 or (torch.ops.aten.mm, torch.ops.aten.addmm))


def matrix_peak(hardware: Hardware) -> float:
    """Operations a second in the fastest of many square products, at the hardware's precision."""
    return max(
        2 * size**3 / min(repeat(_square_product(size, hardware), number=1, repeat=TRIALS))
        for size in SIZES[hardware.device]
    )


def _square_product(size: int, hardware: Hardware) -> Callable[[], object]:
    weight = torch.randn(size, size, device=hardware.device)
    if hardware.precision == "int8":
        layer, levels = Int8Product(weight), torch.randint(256, weight.shape, dtype=torch.uint8)
        # The kernel alone: calling `layer` would time the rounding of its input too.
        return lambda: layer.of_levels(levels)
    weight = weight.to(getattr(torch, hardware.precision))
    return lambda: (weight @ weight.T)[0, 0].item()  # reading a value waits for a GPU
