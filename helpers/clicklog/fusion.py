"""Huang's two networks: the eleven features meet the article's embedding early, or late."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn

from helpers.clicklog.base import Recommender, best_of_pool
from helpers.clicklog.cleaning import CONTEXT, present
from helpers.clicklog.features import article_features
from helpers.clicklog.sampling import paper_samples, uniform_negatives
from helpers.clicklog.timeline import Requests, Timeline
from helpers.clicklog.vectors import article_vectors
from helpers.settings import choose, unknown
from helpers.training import loop
from helpers.training.devices import pick_device
from helpers.training.model import Model


class Pairs(NamedTuple):
    """A batch of reader-article pairs."""

    features: Tensor  # [B, 11]
    vectors: Tensor  # [distinct articles, 250]
    article: Tensor  # [B]: rows of `vectors`
    target: Tensor  # [B]: 1 for a click


def output_layer(inputs: int) -> nn.Module:
    """Dense to 2 with ReLU. A logit below zero gets no gradient, so both start well above it."""
    dense = nn.Linear(inputs, 2)
    nn.init.constant_(dense.bias, 3.0)
    return nn.Sequential(dense, nn.ReLU())


class LateFusion(Model):
    """The paper's main model: a branch for each input, joined before the last layer."""

    def __init__(self, features: int = 11, embedding: int = 250, hidden: int = 64) -> None:
        super().__init__()
        self.dense = nn.Sequential(nn.Linear(features, hidden), nn.ReLU())
        self.lstm = nn.LSTM(embedding, hidden, batch_first=True)
        self.output = output_layer(2 * hidden)

    def embed(self, batch: Pairs, site: str) -> Tensor:
        states, _ = self.lstm(batch.vectors[:, None])  # [articles, 1, 64]: one step
        return states[:, 0].index_select(0, batch.article)  # [B, 64]

    def score(self, embedded: Tensor, batch: Pairs, site: str) -> Tensor:
        joined = torch.cat([self.dense(batch.features), embedded], dim=1)  # [B, 128]
        return self.output(joined)  # [B, 2]


class EarlyFusion(Model):
    """The paper's comparison: the inputs are joined first, then pass through both layers."""

    def __init__(self, features: int = 11, embedding: int = 250, hidden: int = 64) -> None:
        super().__init__()
        self.dense = nn.Sequential(nn.Linear(features + embedding, hidden), nn.ReLU())
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.output = output_layer(hidden)

    def embed(self, batch: Pairs, site: str) -> Tensor:
        return batch.vectors[batch.article]  # [B, 250]

    def score(self, embedded: Tensor, batch: Pairs, site: str) -> Tensor:
        joined = torch.cat([batch.features, embedded], dim=1)  # [B, 261]
        states, _ = self.lstm(self.dense(joined)[:, None])  # [B, 1, 64]: one step
        return self.output(states[:, 0])  # [B, 2]


def standardise(values: pd.DataFrame, like: pd.DataFrame) -> np.ndarray:
    """Each column on the scale that it has in `like`. An unknown value becomes the mean."""
    scaled = (values - like.mean()) / like.std().where(like.std() > 0)
    return scaled.fillna(0).to_numpy(np.float32)


@dataclass
class FusionLSTM(Recommender):
    """Trains one of the two networks, and ranks every article that exists at a request's time."""

    fusion: str = "late"
    sampling: str = "uniform"  # or "paper": one small fixed sample, taken whole at every step
    negatives: int = 4
    epochs: int | None = None  # by default 100 for the paper's sample, and otherwise 1 to 20
    learning_rate: float = 3e-3
    seed: int = 0
    device: str = "auto"
    batch = 256
    reads_articles = True

    def fit(self, train: Timeline, protocol: str = "", watch: Timeline | None = None) -> Self:
        """`curve` gets each epoch's loss, also on the clicks in `watch`, which steer nothing."""
        network = choose("fusion", self.fusion, {"early": EarlyFusion, "late": LateFusion})
        if self.sampling not in ("uniform", "paper"):
            raise unknown("sampling", self.sampling, ["uniform", "paper"])
        self.read_inputs(train)
        torch.manual_seed(self.seed)
        width = self.contexts.shape[1] + self.details.shape[1]
        self.network = network(width, self.vectors.shape[1])
        usual = 100 if self.sampling == "paper" else int(np.clip(200_000 // len(train), 1, 20))
        epochs = usual if self.epochs is None else self.epochs
        settings = loop.Training(epochs, self.learning_rate, None, self.seed, self.device)

        def watched(network: Model) -> dict[str, float]:
            batches = self.batches(watch, np.random.default_rng(self.seed)) if watch else []
            losses = [network.loss(network(batch), batch).item() for batch in batches]
            return {"later loss": float(np.mean(losses))} if losses else {}

        self.curve = loop.fit(self.network, lambda rng: self.batches(train, rng), settings, watched)
        return self

    def read_inputs(self, train: Timeline) -> None:
        """The article side of every input, and the scale of the reader side."""
        self.trained_on, self.began = train.clicked, train.time[0]
        self.contexts = train.clicks[present(train.clicks, CONTEXT)]
        details = article_features(train.log.articles)
        if details.columns.empty:  # a dense layer needs at least one input
            details = details.assign(nothing=0.0)
        self.details = standardise(details, details[self.trained_on])
        vectors = article_vectors(train, self.seed)
        self.vectors = torch.from_numpy(vectors).to(pick_device(self.device))
        self.known: dict[bytes, np.ndarray] = {}  # a context's scores for the current pool

    def pairs(self, context: np.ndarray, article: np.ndarray, label: np.ndarray) -> Pairs:
        """A batch from standardised contexts [B, 6], article codes [B] and labels [B]."""
        distinct, rows = np.unique(article, return_inverse=True)
        arrays = np.hstack([context, self.details[article]]), distinct, rows, label
        features, codes, place, target = (
            torch.tensor(array, device=self.vectors.device) for array in arrays
        )
        return Pairs(features, self.vectors[codes], place, target.long())

    def batches(self, line: Timeline, rng: np.random.Generator) -> Iterator[Pairs]:
        """One epoch of samples from these clicks."""
        if self.sampling == "paper":
            samples, steps = paper_samples(line, np.random.default_rng(self.seed)), 1
        else:
            samples = uniform_negatives(line, self.negatives, rng)
            steps = math.ceil(len(samples) / 1024)
        click, article, label = samples.to_numpy().T
        context = standardise(line.clicks[self.contexts.columns], self.contexts)
        for rows in np.array_split(rng.permutation(len(samples)), steps):
            yield self.pairs(context[click[rows]], article[rows], label[rows])

    @torch.no_grad()
    def log_odds(self, context: np.ndarray, articles: np.ndarray) -> np.ndarray:
        """[articles]: the network's log-odds of a click in one standardised context [6]."""
        batch = self.pairs(np.tile(context, (len(articles), 1)), articles, 0 * articles)
        logits = self.network(batch)
        return (logits[:, 1] - logits[:, 0]).cpu().numpy()

    def recommend(self, requests: Requests, k: int) -> np.ndarray:
        self.known.clear()
        return super().recommend(requests, k)

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        debut = requests.timeline.debut
        pool = np.flatnonzero(self.trained_on | (debut >= self.began) & np.isfinite(debut))
        if requests.candidates is not None:  # a given set is ranked whole, published or not
            pool, debut = np.flatnonzero(requests.candidates), np.zeros_like(debut)
        exists = debut[pool] < requests.time[:, None]  # [requests, pool]
        latest = {name: requests.latest(name) for name in self.contexts}
        contexts = standardise(pd.DataFrame(latest, range(len(requests))), self.contexts)
        for context in contexts:  # readers in the same context get the same scores
            if context.tobytes() not in self.known:
                self.known[context.tobytes()] = self.log_odds(context, pool)
        scores = np.stack([self.known[context.tobytes()] for context in contexts])
        return best_of_pool(np.where(exists, scores, -np.inf), pool, requests, k)
