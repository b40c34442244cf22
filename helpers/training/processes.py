"""Training in several processes, as started by torchrun. With one process, nothing here acts.

Gradients are averaged at the update, not during `backward`, since a regularizer may call that
many times in a step.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import distributed, nn

from helpers.training.devices import pick_device


@contextmanager
def joined(device: str) -> Iterator[None]:
    """Join the other processes, each on its own card if there are cards."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    on_cuda = pick_device(device).type == "cuda"
    if on_cuda:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if on_cuda else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def share() -> tuple[int, int]:
    """(this process, all processes)."""
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def average_gradients(model: nn.Module, samples: int) -> None:
    """Give every process the gradient of the whole batch, of which this one saw `samples`."""
    if share()[1] > 1:
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
        flat = torch.cat([*(part.flatten() for part in parts), parts[0].new_ones(1)]) * samples
        distributed.all_reduce(flat)
        for weight, part in zip(weights, (flat[:-1] / flat[-1]).split([p.numel() for p in parts])):
            weight.grad = part.view_as(weight)


def from_all(value: Any) -> list[Any]:
    """Each process's value. It returns once all of them have come this far."""
    values = [value] * share()[1]
    if len(values) > 1:
        distributed.all_gather_object(values, value)
    return values


def from_first(value: dict[str, float]) -> dict[str, float]:
    """The first process's value, so that all of them stop at the same epoch."""
    return from_all(value)[0]
