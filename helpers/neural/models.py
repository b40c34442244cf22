"""The models, each a news encoder and a way to compare a history with candidates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.neural.augmentation import augment
from helpers.neural.batches import Batch
from helpers.neural.layers import AdditiveAttention, precise
from helpers.neural.news import FourViews, KnowledgeCNN, NewsEncoder, TitleAndTopics, TitleEncoder
from helpers.neural.packing import News, distinct
from helpers.neural.readers import Attentive, History, LongAndShort, MultiInterest, SelfAttentive
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary
from helpers.training.model import Model


def gather(vectors: Tensor, rows: Tensor) -> Tensor:
    """`vectors[rows]`, where row -1 is zeros."""
    return F.embedding(rows + 1, F.pad(precise(vectors), (0, 0, 1, 0)), padding_idx=0)


class NewsModel(Model):
    """Encodes each distinct article once, then hands its vector to every slot that holds it."""

    def __init__(self, news: nn.Module) -> None:
        super().__init__()
        self.news = news
        self.sites = ("news", "words") if isinstance(news, NewsEncoder) else ("news",)

    def slots(self, batch: Batch) -> Tensor:
        return torch.cat([batch.history, batch.candidates], 1)  # [B, H + C]

    def embed(self, batch: Batch, site: str) -> Tensor:
        if site == "words" and isinstance(self.news, NewsEncoder):
            return self.news.lookup(batch.news.per_token())  # [tokens, word_dim]
        return gather(self.news(batch.news), self.slots(batch))  # [B, H + C, d]

    def score(self, embedded: Tensor, batch: Batch, site: str) -> Tensor:
        if site == "words" and isinstance(self.news, NewsEncoder):
            embedded = gather(self.news.encode(embedded, batch.news.per_token()), self.slots(batch))
        widths = [batch.history.shape[1], embedded.shape[1] - batch.candidates.shape[1]]
        clicks, augmented, candidates = embedded.split(
            [widths[0], widths[1] - widths[0], batch.candidates.shape[1]], 1
        )
        changed = augmented if augmented.numel() else None
        return self.match(History(clicks, batch.history >= 0, batch.user, changed), candidates)

    def match(self, history: History, candidates: Tensor) -> Tensor:
        """candidates [B, C, d] -> logits [B, C]."""
        raise NotImplementedError


class TwoTower(NewsModel):
    """A news encoder, a user encoder and their inner product (Xue, Eq. 16)."""

    def __init__(self, news: nn.Module, reader: nn.Module, dim: int) -> None:
        super().__init__(news)
        self.reader = reader
        self.newcomer = nn.Parameter(torch.zeros(dim))  # the taste of a reader with no clicks

    def taste(self, history: History) -> Tensor:
        return self.reader(history) + self.newcomer * ~history.mask[:, :1]  # [B, d]

    def match(self, history: History, candidates: Tensor) -> Tensor:
        return (candidates * self.taste(history)[:, None]).sum(-1)


class Augmented(TwoTower):
    """Xue's model. `change` maps [A, L] word ids to others; the paper's swaps and deletes."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        s: Architecture,
        change: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        super().__init__(FourViews(vocabulary, s), SelfAttentive(s), s.dim)
        self.change = change or partial(augment, swap_rate=s.swap, deletion_rate=s.deletion)

    def prepare(self, batch: Batch) -> Batch:
        """Add a changed copy of each distinct clicked article, and slots that point at them."""
        rows, places = distinct(batch.history + 1)
        originals, copies = batch.news.padded(), batch.news.padded(rows[1:] - 1)
        for name in ("title", "abstract"):
            copies[name] = self.change(copies[name])
        news = News.pack(**{name: torch.cat([originals[name], copies[name]]) for name in copies})
        slots = torch.where(places > 0, len(batch.news) + places - 1, -1)  # [B, H]
        return replace(batch, news=news, extra=slots)

    def slots(self, batch: Batch) -> Tensor:
        if batch.extra is None:  # in evaluation, every head reads the originals
            return super().slots(batch)
        return torch.cat([batch.history, batch.extra, batch.candidates], 1)


class TANR(TwoTower):
    """Reads titles alone, and must also tell an article's category from its vector."""

    def __init__(self, vocabulary: Vocabulary, s: Architecture) -> None:
        super().__init__(TitleEncoder(vocabulary, s), Attentive(s), s.dim)
        self.topic, self.weight = nn.Linear(s.dim, len(vocabulary.categories)), s.topic_weight

    def prepare(self, batch: Batch) -> Batch:
        return replace(batch, extra=batch.news.take(batch.candidates.flatten()))

    def extra_loss(self, batch: Batch) -> Tensor:
        logits = self.topic(self.news(batch.extra))  # [B * C, categories]
        losses = F.cross_entropy(logits, batch.extra.category, ignore_index=0, reduction="none")
        return self.weight * losses.mean()


class DKN(NewsModel):
    """The reader is summed up anew for each candidate, and a network gives the score."""

    def __init__(self, vocabulary: Vocabulary, s: Architecture) -> None:
        super().__init__(news := KnowledgeCNN(vocabulary, s))
        self.of_click = nn.Linear(news.dim, s.attention_dim)
        self.of_candidate = nn.Linear(news.dim, s.attention_dim, bias=False)
        self.query = nn.Linear(s.attention_dim, 1, bias=False)
        self.judge = nn.Sequential(nn.Linear(2 * news.dim, s.dim), nn.ReLU(), nn.Linear(s.dim, 1))

    def match(self, history: History, candidates: Tensor) -> Tensor:
        # A dense layer over [click, candidate] is the sum of one over each.
        pairs = self.of_click(history.clicks)[:, None] + self.of_candidate(candidates)[:, :, None]
        logits = self.query(pairs.relu_())[..., 0]  # [B, C, H]
        reader = AdditiveAttention.normalise(logits, history.mask[:, None]) @ history.clicks
        return self.judge(torch.cat([reader, candidates], -1))[..., 0]


def naml(vocabulary: Vocabulary, s: Architecture) -> Model:
    return TwoTower(FourViews(vocabulary, s), Attentive(s), s.dim)


def nrms(vocabulary: Vocabulary, s: Architecture) -> Model:
    return TwoTower(TitleEncoder(vocabulary, s, "attention"), SelfAttentive(s), s.dim)


def lstur(vocabulary: Vocabulary, s: Architecture) -> Model:
    news = TitleAndTopics(vocabulary, s)
    return TwoTower(news, LongAndShort(s, news.dim, len(vocabulary.users)), news.dim)


def mins(vocabulary: Vocabulary, s: Architecture) -> Model:
    return TwoTower(FourViews(vocabulary, s, "attention"), MultiInterest(s), s.dim)


def unbert(vocabulary: Vocabulary, s: Architecture) -> Model:
    from helpers.neural.unbert import UNBERT

    return UNBERT(vocabulary, s)


MODELS: dict[str, Callable[[Vocabulary, Architecture], Model]] = {
    "naml": naml,
    "nrms": nrms,
    "lstur": lstur,
    "dkn": DKN,
    "tanr": TANR,
    "mins": mins,
    "unbert": unbert,
    "augmented": Augmented,
}
