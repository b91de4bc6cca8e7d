"""Stops the image's build if a CUDA build of PyTorch lacks kernels for one of TIRA's cards."""

import sys

import torch

# Kernels also run on later cards of the same major version.
KERNELS = {"GTX 1080": {"sm_60", "sm_61"}, "A100": {"sm_80"}, "H100": {"sm_90", "sm_90a"}}

if torch.version.cuda:
    # Older releases' `torch.cuda.get_arch_list` is empty without a GPU, and a build has none.
    built = torch._C._cuda_getArchFlags().split()
    if missing := [card for card, kernels in KERNELS.items() if kernels.isdisjoint(built)]:
        sys.exit(
            f"PyTorch {torch.__version__} has no kernels for the {' or the '.join(missing)} "
            f"(it has {', '.join(built)}); build with the default TORCH_VERSION and TORCH_INDEX."
        )
