"""Rankings that need no training, for the models to beat."""

import numpy as np

from helpers.data.mind import Impressions
from helpers.evaluation.diversity import sum_over, unit
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary


def popularity(train: Impressions, split: Impressions) -> np.ndarray:
    """How often each candidate was clicked in `train`. It is the same for every reader."""
    clicks = train.news.id.iloc[train.candidates.values[train.clicked()]].value_counts()
    return clicks.reindex(split.news.id, fill_value=0).to_numpy(float)[split.candidates.values]


def word_sums(split: Impressions, vocabulary: Vocabulary, sizes: Architecture) -> np.ndarray:
    """[articles, d]: the sum of the untrained word vectors of each title and abstract."""
    table, news = vocabulary.table().weight.detach().numpy(), vocabulary.encode(split.news, sizes)
    table[1] = 0  # an unknown word says nothing
    return sum_over(np.hstack([news.title.ids, news.abstract.ids]), table)


def similarity(split: Impressions, vectors: np.ndarray) -> np.ndarray:
    """The cosine between each candidate's vector and the mean vector of the reader's clicks."""
    vectors = unit(vectors)
    tastes = unit(sum_over(split.histories, vectors))
    readers = split.rows.history.to_numpy()[split.candidates.owners]
    parts = len(readers) // 100_000 + 1  # a part at a time, to bound the memory
    pairs = zip(np.array_split(readers, parts), np.array_split(split.candidates.values, parts))
    return np.concatenate([np.einsum("nd,nd->n", tastes[r], vectors[a]) for r, a in pairs])
