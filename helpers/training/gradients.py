"""Cheap gradients for large embedding tables, of which a step reads only a few rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import nn

LARGE = 4_000_000  # entries; the word table at the paper's size has about twice as many


@contextmanager
def stepping(model: nn.Module, optimizer: torch.optim.Optimizer) -> Iterator[Callable[[], None]]:
    """Yields a function that applies the gradients and clears them.

    Left alone, torch builds a table-sized gradient in every backward pass, and on a CPU fresh
    memory of that size costs a fifth of the step. So each large table keeps one, and a pass adds
    only the rows that it read. The update is the same.
    """
    kept = {
        table: torch.zeros_like(table.weight)
        for table in model.modules()
        if isinstance(table, nn.Embedding) and not table.sparse
        if table.weight.requires_grad and table.weight.is_cpu and table.weight.numel() > LARGE
    }

    def step() -> None:
        for table in kept:
            if table.weight.grad is not None:  # sparse, if a regularizer has dropped ours
                table.weight.grad = table.weight.grad.to_dense()
        optimizer.step()
        optimizer.zero_grad()
        for table, gradient in kept.items():
            table.weight.grad = gradient.zero_()

    for table, gradient in kept.items():
        table.sparse, table.weight.grad = True, gradient
    try:
        yield step
    finally:
        for table in kept:
            table.sparse, table.weight.grad = False, None
