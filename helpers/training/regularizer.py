"""What the training loop asks of a regularizer. This base class is plain training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from helpers.training.model import Model

Losses = dict[str, Tensor]  # "loss" is the clean cross-entropy; a method may report more terms


@dataclass
class Regularizer:
    """Owns the backward passes of a step, and says when the weights are updated."""

    def begin(self, model: Model) -> None:
        """Called once, before training."""

    def backward(self, model: Model, batch: Any) -> Losses:
        """Leave this batch's gradients in the model's parameters."""
        loss = model.loss(model(batch), batch)
        loss.backward()
        return {"loss": loss}

    def step(self, model: Model, batch: Any, update: Callable[[], None]) -> Losses:
        """One training step. `update` applies the gradients and clears them."""
        losses = self.backward(model, batch)
        update()
        return losses
