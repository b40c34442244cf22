"""The numbers of words, categories, entities and readers. Fixed at training time, and saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import nn

from helpers.data.files import InputError
from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.neural.packing import News
from helpers.neural.sizes import Architecture
from helpers.neural.text import tokenize_all
from helpers.neural.wordvectors import load_word_vectors, train_word_vectors

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]  # padding, an unknown word, and UNBERT's two marks


@dataclass
class Vocabulary:
    """A name's number is its place in its list. Number 0 is padding, or "none that we know"."""

    words: list[str]
    categories: list[str]
    subcategories: list[str]
    entities: list[str]
    users: list[str]
    word_dim: int
    entity_dim: int = 100
    bert: dict[str, Any] = field(default_factory=dict)  # a pretrained one's tokenizer and config
    start: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)  # first vectors

    @classmethod
    def build(
        cls, train: Impressions, sizes: Architecture, word_vectors: str = "corpus", seed: int = 0
    ) -> Self:
        """`word_vectors` is "corpus", "random", a file, or a name that gensim can download."""
        news = train.news
        texts = tuple(news.title + " " + news.abstract)
        words = pc.unique(tokenize_all(texts).flatten()).to_pylist()
        if not words:
            raise InputError(f"The articles of {train.name} have no words. Fill in the titles.")
        start = {}
        if word_vectors == "corpus":
            start["words"] = train_word_vectors(texts, sizes.word_dim, seed)
        elif word_vectors != "random":
            start["words"] = load_word_vectors(word_vectors, set(words))
            words = list(dict.fromkeys([*words, *start["words"].index]))
        if start:  # what all words share tells them apart no better, and slows learning
            centred = start["words"] - start["words"].mean()
            scale = sizes.word_scale / (3 if word_vectors == "corpus" else 1)  # small moves easily
            start["words"] = centred * (scale / max(centred.to_numpy().std(), 1e-9))
        entities = {entity for found in news.title_entities for entity, _ in found}
        if train.entity_vectors is not None:
            start["entities"] = train.entity_vectors
            entities |= set(train.entity_vectors.index)
        return cls(
            words=SPECIAL + words,
            categories=sorted({"", *news.category}),
            subcategories=sorted({"", *news.subcategory}),
            entities=sorted({"", *entities}),
            users=sorted({"", *train.rows.user.unique()}),
            word_dim=start["words"].shape[1] if "words" in start else sizes.word_dim,
            entity_dim=start["entities"].shape[1] if "entities" in start else sizes.category_dim,
            start=start,
        )

    def table(self, kind: str = "words") -> nn.Embedding:
        """Trainable vectors for "words" or "entities": the start vectors, else small and random."""
        names = getattr(self, kind)
        weights = 0.1 * torch.randn(
            len(names), self.word_dim if kind == "words" else self.entity_dim
        )
        if kind in self.start:
            rows = self.start[kind].index.get_indexer(pd.Index(names))
            weights[rows >= 0] = torch.tensor(
                self.start[kind].to_numpy(np.float32)[rows[rows >= 0]]
            )
        weights[0] = 0
        return nn.Embedding.from_pretrained(weights, freeze=False, padding_idx=0)

    def encode(self, news: pd.DataFrame, sizes: Architecture) -> News:
        """A table of articles as numbers. A category never seen in training counts as none."""
        title = self._words(news.title, sizes.title)
        return News.pack(
            title=title,
            abstract=self._words(news.abstract, sizes.abstract),
            entities=self._entities(news, title),
            category=number(news.category, self.categories),
            subcategory=number(news.subcategory, self.subcategories),
        )

    def _words(self, texts: Sequence[str] | pd.Series, width: int) -> torch.Tensor:
        if self.bert:
            from tokenizers import Tokenizer

            tokenizer = Tokenizer.from_str(self.bert["tokenizer"])
            pieces = tokenizer.encode_batch(list(texts), add_special_tokens=False)
            lists = pa.array([piece.tokens for piece in pieces], pa.list_(pa.string()))
        else:
            lists = tokenize_all(texts)
        ids = number(lists.flatten(), self.words, unknown=self.words.index("[UNK]"))
        return torch.from_numpy(Ragged(ids.numpy(), lists.offsets.to_numpy()).padded(width))

    def _entities(self, news: pd.DataFrame, title: torch.Tensor) -> torch.Tensor:
        """Beside each title word, the entity that it names, or 0."""
        found = [(row, *pair) for row, pairs in enumerate(news.title_entities) for pair in pairs]
        entities = torch.zeros_like(title)
        if found:
            rows, names, forms = zip(*found)
            at, form = torch.tensor(rows), self._words(forms, 8)  # [mentions, 8]
            named = (title[at, :, None] == form[:, None, :]).any(-1) & (title[at] > 1)
            values = named * number(names, self.entities)[:, None]
            entities.scatter_reduce_(0, at[:, None].expand_as(values), values, "amax")
        return entities


def number(names: Any, known: list[str], unknown: int = 0) -> torch.Tensor:
    """The place of each name in `known`."""
    names = names if isinstance(names, pa.Array) else pa.array(names, pa.string())
    places = pc.index_in(names, pa.array(known, names.type)).fill_null(unknown)
    return torch.from_numpy(np.asarray(places).astype(np.int64))
