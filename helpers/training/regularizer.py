"""What the training loop asks of a regularizer. This base class is plain training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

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

    def state_dict(self) -> dict[str, Any]:
        """For a checkpoint: each attribute that is a module (SMART's teacher), tensor or number."""
        return {
            name: value.state_dict() if isinstance(value, nn.Module) else value
            for name, value in vars(self).items()
            if isinstance(value, nn.Module | Tensor | int | float)
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Called after `begin`, when training resumes."""
        for name, value in state.items():
            if isinstance(present := getattr(self, name, None), nn.Module):
                present.load_state_dict(value)
            elif isinstance(present, nn.Parameter):  # in place, since the model may share it
                present.data.copy_(value)
            else:
                setattr(self, name, value)
