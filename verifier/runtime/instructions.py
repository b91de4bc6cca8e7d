"""Names the instructions that a device computes with, since they change the rounding of every score."""

import platform


def instruction_set(device: str) -> str:
    import torch

    if device == "cuda":
        return "sm_{}{}".format(*torch.cuda.get_device_capability())
    return f"{platform.machine()} {torch.backends.cpu.get_cpu_capability()}"
