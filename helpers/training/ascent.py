"""The search for a harmful perturbation, shared by every adversarial method."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor


def length(x: Tensor) -> Tensor:
    return torch.linalg.vector_norm(x, dim=-1, keepdim=True)


@dataclass(frozen=True)
class Ball:
    """How far each vector may move: `radius` [..., 1] in length. Padding has radius 0."""

    radius: Tensor

    def direction(self, gradient: Tensor) -> Tensor:
        """The steepest way up that has length 1."""
        return gradient / length(gradient).clamp(min=1e-20)

    def project(self, delta: Tensor) -> Tensor:
        """The nearest point inside."""
        return delta * (self.radius / length(delta).clamp(min=1e-20)).clamp(max=1)

    def random(self, like: Tensor) -> Tensor:
        """FreeLB's start: each entry uniform within radius / sqrt(d)."""
        return torch.empty_like(like).uniform_(-1, 1).mul_(self.radius / like.shape[-1] ** 0.5)


class Cube(Ball):
    """The same budget, entry by entry: each may move by radius / sqrt(d)."""

    def direction(self, gradient: Tensor) -> Tensor:
        return gradient.sign() / gradient.shape[-1] ** 0.5

    def project(self, delta: Tensor) -> Tensor:
        side = self.radius / delta.shape[-1] ** 0.5
        return delta.clamp(-side, side)


class SmoothCube(Cube):
    """SMART's: steps follow the gradient itself, scaled by its largest entry."""

    def direction(self, gradient: Tensor) -> Tensor:
        largest = gradient.abs().amax(-1, keepdim=True).clamp(min=1e-20)
        return gradient / largest / gradient.shape[-1] ** 0.5


def ascend(
    slope: Callable[[Tensor], Tensor], delta: Tensor, ball: Ball, steps: int, stride: float = 1.0
) -> Tensor:
    """Climb from `delta`, `stride` radii at a time. `slope(delta)` is the gradient to follow."""
    for _ in range(steps):
        gradient = slope(delta.detach().requires_grad_())
        delta = ball.project(delta.detach() + stride * ball.radius * ball.direction(gradient))
    return delta
