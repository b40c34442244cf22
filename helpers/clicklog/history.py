"""Huang's future work, carried out: an LSTM that reads the reader's past clicks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.clicklog.base import Crowd, Recommender, positive
from helpers.clicklog.cleaning import CONTEXT, present
from helpers.clicklog.features import article_features
from helpers.clicklog.matrices import table
from helpers.clicklog.sampling import crowd_negatives
from helpers.clicklog.timeline import VISIT_GAP, Requests, Timeline
from helpers.clicklog.vectors import article_vectors
from helpers.neural.layers import LOW, AdditiveAttention
from helpers.settings import choose
from helpers.training import loop
from helpers.training.devices import pick_device
from helpers.training.model import Model


def binary_loss(logits: Tensor, target: Tensor) -> Tensor:
    """BCE: is this candidate the click, yes or no? Each is judged alone."""
    clicked = F.one_hot(target, logits.shape[1]).to(logits.dtype)  # [B, C]
    return F.binary_cross_entropy_with_logits(logits, clicked)


def pairwise_loss(logits: Tensor, target: Tensor) -> Tensor:
    """BPR: the click should outscore each of the other candidates."""
    others = 1 - F.one_hot(target, logits.shape[1])  # [B, C]
    margin = logits.gather(1, target[:, None]) - logits  # [B, C]
    return -(F.logsigmoid(margin) * others).sum() / others.sum()


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "ce": F.cross_entropy,  # which of these candidates is the click?
    "bce": binary_loss,
    "pairwise": pairwise_loss,
}


class Choices(NamedTuple):
    """A batch of readers, each with candidates to choose from."""

    context: Tensor  # [B, 7] codes
    history: Tensor  # [B, L] articles, oldest first, then -1
    candidates: Tensor  # [B, C] articles
    target: Tensor  # [B]: which candidate was clicked


class HistoryNetwork(Model):
    """Three inputs (context, embedding, article features) and a reader-article dot product."""

    vectors: Tensor
    details: Tensor

    def __init__(self, vectors: Tensor, details: Tensor, codes: int, dim: int, loss: str) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors)  # [articles, 250]
        self.register_buffer("details", details)  # [articles, 5] codes
        self.codes = nn.EmbeddingBag(codes, dim, mode="sum", padding_idx=0)
        nn.init.zeros_(self.codes.weight)  # a code that training never meets then adds nothing
        self.content = nn.Linear(vectors.shape[1], dim)
        self.lstm = nn.LSTM(dim, dim, batch_first=True)
        self.attention = AdditiveAttention(dim, dim // 2)
        self.mix = nn.Linear(2 * dim, dim)
        self.objective = choose("loss", loss, LOSSES)

    def articles(self, articles: Tensor) -> Tensor:
        """[...] -> [..., d]. Each distinct article is encoded once; -1 becomes zeros."""
        distinct, place = articles.unique(return_inverse=True)
        encoded = self.content(self.vectors[distinct]) + self.codes(self.details[distinct])
        return F.embedding(place, encoded * (distinct >= 0)[:, None])

    def reader(self, clicked: Tensor, batch: Choices) -> Tensor:
        """The vectors of the past clicks [B, L, d] -> one vector a reader [B, d]."""
        mask = batch.history >= 0  # [B, L]
        states = self.lstm(clicked)[0] * mask[..., None]  # [B, L, d]
        newest = states[torch.arange(len(mask)), mask.sum(dim=1) - 1]  # [B, d]
        weights = self.attention.weights(states, mask)  # [B, L]
        taste = (weights[..., None] * clicked).sum(dim=1)  # [B, d]
        return taste + self.mix(torch.cat([newest, self.codes(batch.context)], dim=1))

    def embed(self, batch: Choices, site: str) -> Tensor:
        return self.articles(torch.cat([batch.history, batch.candidates], dim=1))  # [B, L + C, d]

    def score(self, embedded: Tensor, batch: Choices, site: str) -> Tensor:
        clicked, candidates = embedded.tensor_split([batch.history.shape[1]], dim=1)
        logits = (candidates * self.reader(clicked, batch)[:, None]).sum(dim=2)  # [B, C]
        read = (batch.candidates[:, :, None] == batch.history[:, None]).any(dim=2)
        read = read.scatter(1, batch.target[:, None], False)
        return logits.masked_fill(read, LOW)  # an article just read is no fair negative

    def loss(self, logits: Tensor, batch: Choices) -> Tensor:
        return self.objective(logits, batch.target)


class Vocabulary:
    """Numbers the values of several columns in one range. An unknown value is 0."""

    def __init__(self, frame: pd.DataFrame, first: int = 1) -> None:
        self.values = {name: pd.Index(column.dropna().unique()) for name, column in frame.items()}
        self.starts = np.cumsum([first, *map(len, self.values.values())])
        self.end = int(self.starts[-1])

    def __call__(self, columns: pd.DataFrame | dict[str, np.ndarray]) -> np.ndarray:
        found = np.stack([v.get_indexer(columns[name]) for name, v in self.values.items()], axis=1)
        return np.where(found >= 0, found + self.starts[:-1], 0)


@dataclass
class HistoryLSTM(Recommender):
    """The network learns how a reader differs from the crowd; recent clicks supply the crowd."""

    loss: str = "ce"
    history: int = 10
    dim: int = 48
    negatives: int = 15
    epochs: int | None = None  # by default 1 to 3, fewer for a longer log
    learning_rate: float = 2e-3
    seed: int = 0
    device: str = "auto"
    reads_articles = True

    def fit(self, train: Timeline, protocol: str = "") -> Self:
        details = article_features(train.log.articles).assign(constant=0.0)  # never empty
        self.columns = present(train.clicks, CONTEXT)
        self.contexts = Vocabulary(train.clicks[self.columns].assign(in_visit=train.continues))
        codes = Vocabulary(details[train.clicked], self.contexts.end)
        torch.manual_seed(self.seed)
        inputs = torch.from_numpy(article_vectors(train, self.seed)), torch.tensor(codes(details))
        self.network = HistoryNetwork(*inputs, codes.end, self.dim, self.loss)
        usual = int(np.clip(200_000 // len(train), 1, 3))
        epochs = usual if self.epochs is None else self.epochs
        settings = loop.Training(epochs, self.learning_rate, None, self.seed, self.device)
        self.curve = loop.fit(self.network, lambda rng: self.batches(train, rng), settings)
        return self

    def choices(self, requests: Requests, candidates: np.ndarray) -> Choices:
        """A batch for these requests. Training and recommending both go through here."""
        positions = requests.history(self.history)  # newest first
        slot = (positions >= 0).sum(axis=1, keepdims=True) - 1 - np.arange(self.history)
        ordered = requests.timeline.article[np.take_along_axis(positions, slot.clip(0), axis=1)]
        context = {name: requests.latest(name) for name in self.columns}
        context["in_visit"] = requests.time - requests.latest("time") < VISIT_GAP
        history, target = np.where(slot >= 0, ordered, -1), np.zeros(len(requests))
        arrays, device = (self.contexts(context), history, candidates, target), self.device
        return Choices(*(torch.tensor(a, device=pick_device(device)).long() for a in arrays))

    def batches(self, train: Timeline, rng: np.random.Generator) -> Iterator[Choices]:
        """Every click once, as it looked just before it happened, first among its candidates."""
        size = np.clip(len(train) // 200, 64, 1024)
        for clicks in np.array_split(rng.permutation(len(train)), math.ceil(len(train) / size)):
            requests = train.ask(train.user[clicks], train.time[clicks])
            others = crowd_negatives(train, requests.time, self.negatives, rng)
            yield self.choices(requests, np.column_stack([train.article[clicks], others]))

    @torch.no_grad()
    def lift(self, requests: Requests, articles: np.ndarray) -> np.ndarray:
        """[requests, articles]: the network's logits, its log of reader over crowd."""
        batch = self.choices(requests, articles[None])
        readers = self.network.reader(self.network.articles(batch.history), batch)  # [B, d]
        return (readers @ self.network.articles(batch.candidates[0]).T).cpu().numpy()

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        """log P(article | reader) = log P(article | crowd) + lift, give or take a constant."""
        current = Crowd().scores(requests, max(k, 200)).tocoo()
        if not current.nnz:
            return current.tocsr()
        pool, place = np.unique(current.col, return_inverse=True)
        scores = np.log(current.data) + self.lift(requests, pool)[current.row, place]
        return table(current.row, current.col, requests.shape, positive(scores))
