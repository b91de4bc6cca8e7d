"""Chooses the device, the precision and the batch size from the machine."""

import multiprocessing
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import joblib
import torch

from verifier.errors import VerifierError
from verifier.progress import say

Precision = Literal["float32", "float16", "int8"]
MAX_CLEANERS = 12
MANY_CORES = 8


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    precision: Precision = "float32"
    # Windows are padded to a multiple of this, and share a batch only with windows of the same padded length.
    length_step: int = 8
    # The rest change only the order of sums, so they are left out of the repr, which keys a stage.
    # On a CPU, larger tensors go back to the system when freed, and their pages fault in again on each use.
    batch_tokens: int = field(default=512, repr=False)
    # Tokens whose logits are held at once, and summarised at once, while they are in the cache.
    product_rows: int = field(default=128, repr=False)
    softmax_rows: int = field(default=32, repr=False)
    # Batches that run at once, each on one core.
    workers: int = field(default=1, repr=False, compare=False)
    # Processes that normalise texts and name their languages: one core cannot keep up with a GPU.
    cleaners: int = field(default=0, repr=False, compare=False)


GPU = Hardware("cuda", batch_tokens=32768, product_rows=16384, softmax_rows=16384, length_step=32)
# Many threads queue for the interpreter's lock between operations, so these make fewer and larger ones.
LARGE_CPU = Hardware(batch_tokens=1024, product_rows=512, softmax_rows=256)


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
    cores = _granted_cores()
    sizes = LARGE_CPU if cores >= MANY_CORES else Hardware()
    return replace(sizes, precision="int8" if has_int8_kernels else "float32", workers=cores)


def _gpu() -> Hardware:
    # Tensor cores came with compute capability 7. They multiply float16 as fast as bfloat16, which rounds
    # eight times as coarsely: enough for an answer to depend on its batch.
    precision: Precision = "float16" if torch.cuda.get_device_capability() >= (7, 0) else "float32"
    may_have_children = not multiprocessing.current_process().daemon
    cleaners = min(_granted_cores() - 1, MAX_CLEANERS) if may_have_children else 0
    return replace(GPU, precision=precision, cleaners=cleaners)
