"""Choosing the device, and saying why a graphics card goes unused."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from helpers.data.files import InputError


def pick_device(name: str | torch.device = "auto") -> torch.device:
    """ "auto" is CUDA when torch can use a card, and the CPU otherwise."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or (index and not index.isdigit()):
        raise InputError(f"Unknown device '{name}'. Use auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"Device '{name}' is not available. {gpu_advice()}")
    return torch.device(name)


@contextmanager
def mixed_precision(device: torch.device, on: bool = True) -> Iterator[None]:
    """Faster matrix products, in formats with float32's range, so that no loss needs scaling.

    That is TF32 on a card, and bfloat16 on a CPU that has instructions for it. Weights, Adam's
    averages and the losses stay float32.
    """
    before = torch.backends.cuda.matmul.fp32_precision
    if on and device.type == "cuda":
        torch.backends.cuda.matmul.fp32_precision = "tf32"
    fast_cpu = on and device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    try:
        with torch.autocast("cpu", torch.bfloat16, enabled=fast_cpu):
            yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


def gpu_advice() -> str:
    """Which card torch will use, or why none, and the cure."""
    if torch.cuda.is_available():
        return (
            f"torch sees {torch.cuda.device_count()} card(s), first {torch.cuda.get_device_name()}."
        )
    if shutil.which("nvidia-smi") is None:
        return "No NVIDIA driver was found. The CPU is enough for every lesson."
    if torch.version.cuda is None:
        return (
            "There is an NVIDIA driver, but this torch was built without CUDA. Run "
            "`pip uninstall torch`, then the pip command for CUDA from pytorch.org/get-started."
        )
    return (
        f"This torch needs a driver for CUDA {torch.version.cuda}. Run `nvidia-smi`: if it shows "
        "an older CUDA version, update the driver, or run `pip uninstall torch` and install the "
        "build for that version from pytorch.org/get-started. Otherwise check CUDA_VISIBLE_DEVICES."
    )
