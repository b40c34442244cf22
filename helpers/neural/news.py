"""News encoders: A articles in, an [A, dim] matrix out."""

import torch
from torch import Tensor, nn

from helpers.neural.layers import AdditiveAttention, dropout
from helpers.neural.packing import News
from helpers.neural.sizes import Architecture
from helpers.neural.textlayers import TextEncoder, WordCNN, WordSelfAttention
from helpers.neural.vocabulary import Vocabulary


def text_encoder(kind: str, vocabulary: Vocabulary, s: Architecture) -> TextEncoder:
    """Words get their context from a "cnn" or from "attention"."""
    dims = vocabulary.word_dim, s.dim
    context = WordCNN(*dims) if kind == "cnn" else WordSelfAttention(*dims, s.heads)
    return TextEncoder(context, s.dim, s.attention_dim, s.dropout)


def element_encoder(names: list[str], s: Architecture) -> nn.Module:
    """A category or subcategory: an embedding, then a dense layer (Xue, Eq. 11-12)."""
    table = nn.Embedding(len(names), s.category_dim, padding_idx=0)
    return nn.Sequential(table, nn.Linear(s.category_dim, s.dim), nn.ReLU())


class NewsEncoder(nn.Module):
    """Looks words up, then encodes. The `words` perturbation goes between the two."""

    reads: tuple[str, ...] = ("title",)

    def __init__(self, vocabulary: Vocabulary, dim: int) -> None:
        super().__init__()
        self.words, self.dim = vocabulary.table("words"), dim

    def lookup(self, news: News) -> Tensor:
        """[W, word_dim]: the distinct words of the fields that it reads, one after another."""
        return self.words(torch.cat([getattr(news, name).words for name in self.reads]))

    def encode(self, vectors: Tensor, news: News) -> Tensor:
        raise NotImplementedError

    def forward(self, news: News) -> Tensor:
        return self.encode(self.lookup(news), news)


class TitleEncoder(NewsEncoder):
    """The title alone: TANR's with a CNN, NRMS's with self-attention."""

    def __init__(self, vocabulary: Vocabulary, s: Architecture, kind: str = "cnn") -> None:
        super().__init__(vocabulary, s.dim)
        self.title = text_encoder(kind, vocabulary, s)
        for weight in self.title.context.parameters():
            weight.data /= 3  # no other view dilutes this one, and long vectors give wild scores

    def encode(self, vectors: Tensor, news: News) -> Tensor:
        return self.title(vectors, news.title)


class FourViews(NewsEncoder):
    """Title, abstract, category and subcategory (Xue, Eq. 7-15). MINS's uses self-attention."""

    reads = ("title", "abstract")

    def __init__(self, vocabulary: Vocabulary, s: Architecture, kind: str = "cnn") -> None:
        super().__init__(vocabulary, s.dim)
        self.title = text_encoder(kind, vocabulary, s)
        self.abstract = text_encoder(kind, vocabulary, s)
        self.category = element_encoder(vocabulary.categories, s)
        self.subcategory = element_encoder(vocabulary.subcategories, s)
        self.attention = AdditiveAttention(s.dim, s.attention_dim)

    def views(self, vectors: Tensor, news: News) -> tuple[Tensor, Tensor]:
        """The views [A, 4, dim], and [A, 4]: which of them each article has."""
        title, abstract = vectors.split([len(news.title.words), len(news.abstract.words)])
        views = [
            self.title(title, news.title),  # Eq. 7-10
            self.abstract(abstract, news.abstract),
            self.category(news.category),  # Eq. 11
            self.subcategory(news.subcategory),  # Eq. 12
        ]
        ids = [news.title.grid[:, 0], news.abstract.grid[:, 0], news.category, news.subcategory]
        return torch.stack(views, 1), torch.stack(ids, 1) > 0

    def encode(self, vectors: Tensor, news: News) -> Tensor:
        return self.attention(*self.views(vectors, news))  # Eq. 13-15


class TitleAndTopics(TitleEncoder):
    """LSTUR's: the title's vector, joined to embeddings of the category and the subcategory."""

    def __init__(self, vocabulary: Vocabulary, s: Architecture) -> None:
        super().__init__(vocabulary, s)
        self.dim = s.dim + 2 * s.category_dim
        self.category = nn.Embedding(len(vocabulary.categories), s.category_dim, padding_idx=0)
        self.subcategory = nn.Embedding(
            len(vocabulary.subcategories), s.category_dim, padding_idx=0
        )
        self.category.weight.data /= 3
        self.subcategory.weight.data /= 3

    def encode(self, vectors: Tensor, news: News) -> Tensor:
        topics = self.category(news.category), self.subcategory(news.subcategory)
        return torch.cat([self.title(vectors, news.title), *topics], 1)


class KnowledgeCNN(NewsEncoder):
    """DKN's: windows of 1 to 4 words over a word channel and an entity channel, max-pooled."""

    def __init__(self, vocabulary: Vocabulary, s: Architecture) -> None:
        filters = max(s.dim // 4, 1)
        super().__init__(vocabulary, 4 * filters)
        self.rate, width = s.dropout, vocabulary.word_dim
        self.entities = vocabulary.table("entities")
        self.align = nn.Linear(vocabulary.entity_dim, width, bias=False)  # "no entity" stays zero
        self.on_words = nn.ModuleList(WordCNN(width, filters, n) for n in (1, 2, 3, 4))
        self.on_entities = nn.ModuleList(WordCNN(width, filters, n) for n in (1, 2, 3, 4))

    def encode(self, vectors: Tensor, news: News) -> Tensor:
        words = dropout(vectors, self.rate, self.training)
        entities = self.align(self.entities(news.entities.words)).tanh()
        windows = [  # a convolution over two channels is the sum of one over each
            on_words(words, news.title) + on_entities(entities, news.entities)
            for on_words, on_entities in zip(self.on_words, self.on_entities)
        ]
        tokens = torch.cat(windows, 1).relu_()  # [T, dim]
        return news.title.join([block.max(1).values for block in news.title.split(tokens)])
