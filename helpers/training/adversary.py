"""What the adversarial methods share: a model cut open at one site, and the settings."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from helpers.data.files import InputError
from helpers.neural.layers import dropout, precise
from helpers.training.ascent import Ball, length
from helpers.training.model import Model
from helpers.training.regularizer import Losses, Regularizer


def symmetric_kl(a: Tensor, b: Tensor) -> Tensor:
    """(KL(P || Q) + KL(Q || P)) / 2 for two sets of logits, averaged over the samples."""
    log_p, log_q = precise(a).log_softmax(-1), precise(b).log_softmax(-1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum(-1).mean() / 2


class Cut:
    """One batch, embedded once. Passes above the cut may be many; the one below is paid once."""

    def __init__(self, model: Model, batch: Any, site: str) -> None:
        self.model, self.batch, self.site = model, batch, site
        self.embedded = model.embed(batch, site)
        self.vectors = self.embedded.detach().requires_grad_()  # gradients gather here

    def logits(self, delta: Tensor | None = None, rate: float = 0.0) -> Tensor:
        """Scores after adding `delta`, and then applying a new dropout mask."""
        vectors = self.vectors if delta is None else self.vectors + delta
        return self.model.score(dropout(vectors, rate), self.batch, self.site)

    def loss(self, logits: Tensor) -> Tensor:
        return self.model.loss(logits, self.batch)

    def learn_clean(self) -> tuple[Tensor, Tensor]:
        """Learn from the unperturbed loss. Returns that loss and its logits, as constants."""
        logits = self.logits()
        loss = self.loss(logits)
        loss.backward()
        return loss.detach(), logits.detach()

    def close(self) -> None:
        """Send all that has gathered down through the rest of the model."""
        if self.embedded.requires_grad:
            self.embedded.backward(self.vectors.grad)


def slope_of(loss: Tensor, delta: Tensor, keep: bool = False) -> Tensor:
    """The gradient for the perturbation alone. The weights learn nothing from it."""
    return torch.autograd.grad(loss, delta, retain_graph=keep)[0]


@dataclass
class AtSite(Regularizer):
    """A method that works on the vectors at a site. Subclasses write `learn`."""

    site: str = ""  # "news" or "words"; by default the model's first

    def begin(self, model: Model) -> None:
        if self.site and self.site not in model.sites:
            raise InputError(
                f"This model has no site '{self.site}'. Use {' or '.join(model.sites)}."
            )

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 1 if name == "steps" else 0
            if isinstance(value, int | float) and not value >= least:
                raise InputError(f"{name} must be at least {least}, not {value}.")
            if name in ("mask_rate", "momentum") and value >= 1:
                raise InputError(f"{name} must be less than 1, not {value}.")

    def open(self, model: Model, batch: Any) -> Cut:
        return Cut(model, batch, self.site or model.sites[0])

    def backward(self, model: Model, batch: Any) -> Losses:
        cut = self.open(model, batch)
        losses = self.learn(cut)
        cut.close()
        return losses

    def learn(self, cut: Cut) -> Losses:
        """Call `backward` on whatever the weights are to learn from."""
        raise NotImplementedError


@dataclass
class Adversary(AtSite):
    radius: float = 0.05  # as a share of each vector's own length
    shape: ClassVar[type[Ball]] = Ball

    def ball(self, cut: Cut) -> Ball:
        return self.shape(self.radius * length(cut.vectors.detach()))
