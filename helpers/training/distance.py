"""A loss that does measure the distance between recommended articles. AT4D has no such term."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from helpers.data.files import InputError
from helpers.neural.batches import Batch
from helpers.neural.layers import precise
from helpers.neural.models import NewsModel
from helpers.training.adversary import AtSite, Cut
from helpers.training.regularizer import Losses


def expected_distance(logits: Tensor, distances: Tensor, articles: Tensor) -> Tensor:
    """The mean distance [B, C, C] of two different `articles` [B, C], both drawn by the softmax."""
    pairs = precise(logits)[:, :, None] + precise(logits)[:, None, :]  # log(P_i P_j) + a constant
    pairs = pairs.masked_fill(articles[:, :, None] == articles[:, None, :], -1e9)
    return (pairs.flatten(1).softmax(1) * distances.flatten(1)).sum(1).mean()


@dataclass
class Distance(AtSite):
    """Rewards scores whose favourites lie far apart.

    The distances are constants. A model that could move them would, and leave its lists alone.
    """

    weight: float = 1.0
    space: str = "category"  # or "own": the model's article vectors

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.space not in ("category", "own"):
            raise InputError(f"space must be category or own, not '{self.space}'.")

    @torch.no_grad()
    def distances(self, cut: Cut) -> Tensor:
        """1 - cosine between the candidates of each sample, [B, C, C]."""
        if not isinstance(cut.batch, Batch):
            raise InputError("distance compares articles, so it needs batches of impressions.")
        if self.space == "category":
            kind = cut.batch.news.category[cut.batch.candidates]  # [B, C]
            return (kind[:, :, None] != kind[:, None, :]).float()
        if not isinstance(cut.model, NewsModel) or cut.site != "news":
            raise InputError("space=own needs article vectors at site news. Use space=category.")
        vectors = F.normalize(cut.vectors[:, -cut.batch.candidates.shape[1] :], dim=-1)
        return 1 - vectors @ vectors.mT

    def learn(self, cut: Cut) -> Losses:
        distances, logits = self.distances(cut), cut.logits()
        loss, spread = cut.loss(logits), expected_distance(logits, distances, cut.batch.candidates)
        (loss - self.weight * spread).backward()
        return {"loss": loss, "distance": spread}
