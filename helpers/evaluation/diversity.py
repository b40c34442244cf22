"""How varied a top-k list is (ILAD), how much of the news is used, and how well it fits."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from helpers.data.ragged import Ragged
from helpers.evaluation.accuracy import best_first


def top_lists(scores: Ragged, candidates: Ragged, k: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """The impressions with more than k candidates, and their top k articles [n, k].

    In the others every ranking has the same top k.
    """
    rows = np.flatnonzero(scores.lengths > k)
    return rows, candidates.values[best_first(scores)[scores.offsets[rows, None] + np.arange(k)]]


def sum_over(lists: Ragged | np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each list of articles, the sum of their vectors."""
    if isinstance(lists, np.ndarray):
        lists = Ragged(lists.ravel(), np.arange(len(lists) + 1) * lists.shape[1])
    ones = np.ones(len(lists.values), vectors.dtype)
    return (
        sparse.csr_array((ones, lists.values, lists.offsets), (len(lists), len(vectors))) @ vectors
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def ilad(lists: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Intra-list average distance: the mean of 1 - cosine over the pairs of each list.

    The squared length of a list's sum holds every pair's cosine twice, so no pair is visited.
    """
    vectors, k = unit(vectors), lists.shape[1]
    own = (vectors**2).sum(1)[lists].sum(1)
    return 1 - ((sum_over(lists, vectors) ** 2).sum(1) - own) / (k * (k - 1))


def coverage(lists: np.ndarray, candidates: np.ndarray) -> float:
    """The share of the articles on offer that reach at least one list."""
    return np.count_nonzero(np.bincount(lists.ravel())) / np.count_nonzero(np.bincount(candidates))


def miscalibration(history_mix: np.ndarray, list_mix: np.ndarray) -> np.ndarray:
    """Steck's (2018) KL divergence between shares of categories; 0 is a list in proportion."""
    smoothed = 0.99 * list_mix + 0.01 * history_mix
    return (history_mix * np.log(history_mix.clip(1e-12) / smoothed.clip(1e-12))).sum(-1)


def category_space(news: pd.DataFrame) -> np.ndarray:
    """One-hot categories: two articles are at distance 0 or 1."""
    return pd.get_dummies(news.category).to_numpy(np.float32)


def text_space(news: pd.DataFrame) -> np.ndarray:
    """TF-IDF of title and abstract, cut to 64 dimensions by SVD. No model has a say in it."""
    return _text_space(tuple(news.title + " " + news.abstract))


@lru_cache(maxsize=2)
def _text_space(texts: tuple[str, ...]) -> np.ndarray:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    counts = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True).fit_transform(texts)
    left, strengths, _ = randomized_svd(counts, min(64, *counts.shape), n_iter=4, random_state=0)
    return unit(left * strengths).astype(np.float32)
