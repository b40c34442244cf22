"""Training samples (a history, one click, K non-clicks) and the batches that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.neural.packing import News, distinct
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary, number


@dataclass(frozen=True)
class Batch:
    """B samples. Articles are rows of `news`, which holds each of them once; -1 is padding."""

    news: News
    history: Tensor  # [B, H], oldest first, padded on the right
    candidates: Tensor  # [B, C]
    user: Tensor  # [B], 0 for a reader unknown in training
    target: Tensor  # [B], which candidate was clicked
    extra: Any = None  # whatever the model's `prepare` adds

    @classmethod
    def gather(cls, catalogue: News, history: Tensor, candidates: Tensor, user: Tensor) -> Self:
        """From rows of the whole catalogue. The first candidate counts as the click."""
        rows, places = distinct(torch.cat([history, candidates], 1) + 1)
        history, candidates = (places - 1).split([history.shape[1], candidates.shape[1]], 1)
        return cls(catalogue.take(rows[1:] - 1), history, candidates, user, torch.zeros_like(user))


class Encoded:
    """A split as tensors on one device."""

    def __init__(
        self, split: Impressions, vocabulary: Vocabulary, sizes: Architecture, device: Any = "cpu"
    ) -> None:
        self.split, self.device = split, device
        self.news = vocabulary.encode(split.news, sizes).to(device)
        histories = split.histories.padded(sizes.history, keep="last", fill=-1)
        self.histories = self.tensor(histories)
        self.history_of = self.tensor(split.rows.history.to_numpy())  # for each impression
        self.user_of = number(split.rows.user, vocabulary.users).to(device)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self.device)

    def history(self, impressions: Tensor) -> Tensor:
        return self.histories[self.history_of[impressions]].long()  # [B, H]

    def batch(self, impressions: Tensor, candidates: Tensor) -> Batch:
        history, user = self.history(impressions), self.user_of[impressions]
        return Batch.gather(self.news, history, candidates.long(), user)


def draw_samples(
    split: Impressions, negatives: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each click: its impression [S], and [S, 1 + K] articles, the clicked one first.

    Non-clicks come from the same impression, and repeat only where it has fewer than K.
    """
    clicked, shown = split.clicked(), split.candidates
    owner = np.searchsorted(shown.offsets, np.flatnonzero(clicked), side="right") - 1
    skips = shown.lengths - np.bincount(owner, minlength=len(shown))
    skipped = Ragged.from_lengths(shown.values[~clicked], skips)
    usable = skips[owner] > 0
    owner, click = owner[usable], shown.values[clicked][usable]
    pool = np.maximum(skips[owner], negatives)
    picks = np.zeros((len(owner), negatives), np.int64)
    for k in range(negatives):  # Floyd's way to draw without replacement
        top = pool - negatives + k
        pick = rng.integers(top + 1)
        picks[:, k] = np.where((picks[:, :k] == pick[:, None]).any(1), top, pick)
    others = skipped.values[skipped.offsets[owner, None] + picks % skips[owner, None]]
    return owner, np.column_stack([click, others])


class Epoch:
    """One shuffled pass over the clicks, with new non-clicks. A batch is built when it is due.

    `grouped` keeps a reader's samples together. `share` is (this process, all processes).
    """

    def __init__(
        self,
        data: Encoded,
        rng: np.random.Generator,
        batch_size: int = 64,
        negatives: int = 4,
        grouped: bool = False,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        impressions, candidates = draw_samples(data.split, negatives, rng)
        order = rng.permutation(len(impressions))
        if grouped:
            turn = rng.permutation(len(data.histories))[data.split.rows.history.to_numpy()]
            order = order[turn[impressions[order]].argsort(kind="stable")]
        self.data, self.share, self.steps = data, share, -(-len(order) // batch_size)
        self.samples = data.tensor(impressions[order]), data.tensor(candidates[order])

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[Batch]:
        mine = slice(self.share[0], None, self.share[1])
        if self.steps:  # batches of nearly equal size, so that the last is no tiny one
            for impressions, candidates in zip(*(x.tensor_split(self.steps) for x in self.samples)):
                yield self.data.batch(impressions[mine], candidates[mine])
