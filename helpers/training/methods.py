"""The methods that Xue compares AT4D with. Each docstring says what the weights learn from."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from helpers.training.adversary import Adversary, AtSite, Cut, slope_of, symmetric_kl
from helpers.training.ascent import Cube, SmoothCube, ascend
from helpers.training.model import Model
from helpers.training.regularizer import Losses


def two_masks(cut: Cut, delta: Tensor | None, rate: float) -> tuple[Tensor, Tensor, list[Tensor]]:
    """Two dropout passes: their mean cross-entropy, their symmetric KL, and their logits."""
    first, second = cut.logits(delta, rate), cut.logits(delta, rate)
    return (cut.loss(first) + cut.loss(second)) / 2, symmetric_kl(first, second), [first, second]


@dataclass
class RDrop(AtSite):
    """Liang et al. 2021: two dropout passes, and their disagreement. Nothing is perturbed."""

    mask_rate: float = 0.1
    kl_weight: float = 1.0

    def learn(self, cut: Cut) -> Losses:
        loss, kl, _ = two_masks(cut, None, self.mask_rate)
        (loss + self.kl_weight * kl).backward()
        return {"loss": loss, "kl": kl}


@dataclass
class FGM(Adversary):
    """Miyato et al. 2017: the clean loss, and the loss one normalised step uphill."""

    def attack(self, cut: Cut) -> tuple[Tensor, Tensor]:
        """Learn from the clean loss, whose gradient also points the way: (that loss, delta)."""
        loss, _ = cut.learn_clean()
        gradient: Any = cut.vectors.grad
        return loss, ascend(lambda _: gradient, torch.zeros_like(gradient), self.ball(cut), 1)

    def learn(self, cut: Cut) -> Losses:
        loss, delta = self.attack(cut)
        perturbed = cut.loss(cut.logits(delta))
        perturbed.backward()
        return {"loss": loss, "perturbed": perturbed}


@dataclass
class FGSM(FGM):
    """Goodfellow et al. 2015: as FGM, with a step along the gradient's sign."""

    shape = Cube


@dataclass
class RAT(FGM):
    """R-AT, Ni et al. 2022: the clean loss, and R-Drop on FGM's perturbed input."""

    mask_rate: float = 0.1
    kl_weight: float = 1.0

    def learn(self, cut: Cut) -> Losses:
        loss, delta = self.attack(cut)
        perturbed, kl, _ = two_masks(cut, delta, self.mask_rate)
        (perturbed + self.kl_weight * kl).backward()
        return {"loss": loss, "perturbed": perturbed, "kl": kl}


@dataclass
class Climber(Adversary):
    """A method that takes several steps."""

    steps: int = 2
    stride: float = 1.0  # the length of a step, in radii

    def climb(self, cut: Cut, slope: Callable[[Tensor], Tensor], steps: int) -> Tensor:
        ball = self.ball(cut)
        return ascend(slope, ball.random(cut.vectors), ball, steps, self.stride)


@dataclass
class PGD(Climber):
    """Madry et al. 2018: the clean loss, and the loss where the climb ends."""

    def learn(self, cut: Cut) -> Losses:
        loss, _ = cut.learn_clean()
        delta = self.climb(cut, lambda d: slope_of(cut.loss(cut.logits(d)), d), self.steps)
        perturbed = cut.loss(cut.logits(delta))
        perturbed.backward()
        return {"loss": loss, "perturbed": perturbed}


@dataclass
class FreeLB(Climber):
    """Zhu et al. 2020: the mean of the losses met on the climb. It has no clean pass."""

    def learn(self, cut: Cut) -> Losses:
        met = []

        def slope(delta: Tensor) -> Any:
            met.append(cut.loss(cut.logits(delta)) / self.steps)
            met[-1].backward()  # one backward pass serves the weights and the perturbation
            return delta.grad

        self.climb(cut, slope, self.steps)
        return {"loss": torch.stack(met).sum()}


@dataclass
class FreeAT(Climber):
    """Shafahi et al. 2019: replay the batch, with an update and a sign step at every replay."""

    shape = Cube

    def step(self, model: Model, batch: Any, update: Callable[[], None]) -> Losses:
        cuts, met = [self.open(model, batch)], []

        def slope(delta: Tensor) -> Any:
            cut = cuts.pop() if cuts else self.open(model, batch)  # the weights have moved
            met.append(cut.loss(cut.logits(delta)))
            met[-1].backward()
            cut.close()
            update()
            return delta.grad

        ascend(
            slope, torch.zeros_like(cuts[0].vectors), self.ball(cuts[0]), self.steps, self.stride
        )
        return {"loss": met[0], "perturbed": met[-1]}


@dataclass
class SMART(Climber):
    """Jiang et al. 2020: the clean loss, smoothness nearby, and closeness to its own past."""

    steps: int = 1
    kl_weight: float = 1.0
    teacher_weight: float = 1.0
    momentum: float = 0.99
    shape = SmoothCube

    def begin(self, model: Model) -> None:
        super().begin(model)
        device = next(model.parameters()).device  # `to` packs a copied GRU's weights for cuDNN
        self.teacher = copy.deepcopy(model).to(device).eval().requires_grad_(False)

    def learn(self, cut: Cut) -> Losses:
        clean = cut.logits()
        fixed = clean.detach()  # the climb needs no label: it moves away from this
        delta = self.climb(
            cut, lambda d: slope_of(symmetric_kl(cut.logits(d), fixed), d), self.steps
        )
        loss, kl = cut.loss(clean), symmetric_kl(cut.logits(delta), clean)
        drift = symmetric_kl(clean, self.teacher(cut.batch))
        (loss + self.kl_weight * kl + self.teacher_weight * drift).backward()
        return {"loss": loss, "kl": kl, "drift": drift}

    def step(self, model: Model, batch: Any, update: Callable[[], None]) -> Losses:
        losses = super().step(model, batch, update)
        for average, weight in zip(self.teacher.parameters(), model.parameters()):
            average.lerp_(weight.detach(), 1 - self.momentum)
        return losses
