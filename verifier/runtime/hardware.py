"""Chooses the device, the precision and the batch size from the machine."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import joblib
import torch

from verifier.errors import VerifierError
from verifier.progress import say

Precision = Literal["float32", "bfloat16", "int8"]


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    precision: Precision = "float32"
    # On a CPU, larger tensors go back to the system when freed, and their pages fault in again on each use.
    batch_tokens: int = 1024
    product_rows: int = 128  # tokens whose logits are held at once
    softmax_rows: int = 32  # tokens whose logits are summarised at once, while they are in the cache
    # Windows are padded to a multiple of this, and share a batch only with windows of the same padded length.
    length_step: int = 8
    # Batches that run at once, each on one core. It changes no result, so it is no part of a stage's key.
    workers: int = field(default=1, repr=False, compare=False)


def _multiply(hardware: Hardware) -> None:
    probe = torch.ones(8, 8, device=hardware.device)
    (probe @ probe).softmax(-1).sum().item()


def choose_hardware(device: str = "auto", trial: Callable[[Hardware], object] = _multiply) -> Hardware:
    """`auto` takes a GPU on which `trial` succeeds, and otherwise the CPU.

    A build without kernels for a card still lists it, and fails only when one is launched.
    """
    if device not in ("auto", "cpu", "cuda"):
        raise VerifierError(f"There is no device {device!r}; choose auto, cpu or cuda.")
    if device == "cuda" and not torch.cuda.is_available():
        raise VerifierError("PyTorch sees no CUDA device; use --device cpu, or install a CUDA build of it.")
    if device == "cpu" or not torch.cuda.is_available():
        return _cpu()
    try:
        gpu = _gpu()
        trial(gpu)
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        if device == "cuda":
            raise VerifierError(f"The GPU cannot run the model ({cause}); use --device cpu.") from error
        say(f"The GPU cannot run the model ({cause}); using the CPU.")
        return _cpu()
    return gpu


def use_granted_cores() -> None:
    """PyTorch and tokenizers count the host's cores; a container may be granted far fewer."""
    cores = _granted_cores()
    torch.set_num_threads(cores)
    os.environ.setdefault("RAYON_NUM_THREADS", str(cores))


def _granted_cores() -> int:
    cores: int = min(joblib.cpu_count(), torch.get_num_threads())
    return cores


def _cpu() -> Hardware:
    has_int8_kernels = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in (
        "AVX2",
        "AVX512",
    )
    return Hardware("cpu", "int8" if has_int8_kernels else "float32", workers=_granted_cores())


def _gpu() -> Hardware:
    native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    precision: Precision = "bfloat16" if native_bfloat16 else "float32"
    return Hardware(
        "cuda", precision, batch_tokens=32768, product_rows=4096, softmax_rows=4096, length_step=32
    )
