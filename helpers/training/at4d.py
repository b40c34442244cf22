"""AT4D: Xue's multi-loss adversarial training (Eq. 17-23)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from helpers.data.files import InputError
from helpers.training.adversary import Cut, slope_of, symmetric_kl
from helpers.training.methods import Climber, two_masks
from helpers.training.regularizer import Losses


@dataclass
class AT4D(Climber):
    """FreeLB's climb, with two dropout masks and three losses at each point that it visits."""

    mask_rate: float = 0.1
    alpha: float = 0.1  # the weight of L_KL
    beta: float = 0.5  # of L_CLS
    gamma: float = 0.4  # of L_impD
    without: str = ""  # an ablation: kl, cls or impd gets weight 0, and the others keep theirs

    def __post_init__(self) -> None:
        super().__post_init__()
        if not math.isclose(total := self.alpha + self.beta + self.gamma, 1):
            raise InputError(
                f"alpha, beta and gamma must sum to 1, not {total:g}. "
                "To leave a term out, set without to kl, cls or impd."
            )
        if self.without not in ("", "kl", "cls", "impd"):
            raise InputError(f"without must be kl, cls or impd, not '{self.without}'.")

    def terms(self, cut: Cut, delta: Tensor, clean: Tensor) -> Losses:
        """The three losses at one perturbation. `clean` holds the logits of P."""
        cls, kl, (first, second) = two_masks(cut, delta, self.mask_rate)  # Eq. 18-21
        impd = (symmetric_kl(first, clean) + symmetric_kl(second, clean)) / 2  # Eq. 22
        return {"kl": kl, "cls": cls, "impd": impd}

    def learn(self, cut: Cut) -> Losses:
        loss, clean = cut.learn_clean()  # L_st, Eq. 17
        weights = {"kl": self.alpha, "cls": self.beta, "impd": self.gamma, self.without: 0.0}
        met = []

        def visit(delta: Tensor) -> Tensor:
            terms = self.terms(cut, delta, clean)
            uphill = slope_of(terms["cls"], delta, keep=True) if delta.requires_grad else delta
            total = torch.stack([weights[name] * terms[name] for name in terms]).sum()  # Eq. 23
            (total / self.steps).backward()
            met.append(terms)
            return uphill

        visit(self.climb(cut, visit, self.steps - 1))  # the last point needs no way onward
        means = {name: torch.stack([terms[name] for terms in met]).mean() for name in met[0]}
        return {"loss": loss} | means
