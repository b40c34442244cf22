"""Six cheap sources, each of which proposes a few articles for the ranker to look at."""

import numpy as np
import pandas as pd
from scipy import sparse

from helpers.clicklog.base import best_of_pool, eligible
from helpers.clicklog.collaborative import ItemKNN
from helpers.clicklog.matrices import table, top_k
from helpers.clicklog.timeline import HOUR, Requests, Timeline
from helpers.clicklog.vectors import article_vectors


class Retriever:
    """Recent popularity proposes `depth` articles, and each other source a fraction of that."""

    def __init__(self, train: Timeline, depth: int, seed: int = 0) -> None:
        self.depth = depth
        step = train.continues
        before, after = train.article[train.previous[step]], train.article[step]
        counts = table(before, after, (train.n_articles,) * 2, np.ones(len(after)))
        self.follows = top_k(counts, depth)  # [article, the article clicked next]
        self.neighbours = ItemKNN().fit(train)
        self.vectors = article_vectors(train, seed)
        self.category = pd.factorize(train.log.articles.reindex(columns=["category"]).category)[0]
        self.category += 1  # 0 is "unknown"

    def in_own_categories(self, requests: Requests) -> sparse.csr_array:
        """Current articles, by their clicks and by the reader's clicks in their category."""
        current = requests.most_clicked(8 * self.depth, before=6, after=1).tocoo()
        who, read = requests.seen.nonzero()
        liking = np.zeros((len(requests), self.category.max() + 1), np.float32)
        np.add.at(liking, (who, self.category[read]), 1)
        current.data = np.sqrt(current.data) * liking[current.row, self.category[current.col]]
        return current.tocsr()

    def taste(self, requests: Requests) -> np.ndarray:
        """[requests, d]: the mean vector of the reader's newest clicks."""
        profile = requests.profile(20, half_life=None)
        return profile @ self.vectors / np.maximum(profile.sum(axis=1), 1)[:, None]

    def sources(self, requests: Requests) -> dict[str, sparse.csr_array]:
        """Each source's proposals with its own scores, [requests, articles]."""
        few = self.depth // 4
        debut = requests.timeline.debut
        oldest, newest = requests.time.min() - 24 * HOUR, requests.time.max()
        young = np.flatnonzero((debut >= oldest) & (debut < newest))
        age = (requests.time[:, None] - debut[young]) / HOUR  # [requests, young]
        closed = np.where((age > 0) & (age <= 24), 0, -np.inf)
        likeness = self.taste(requests) @ self.vectors[young].T
        proposals = {
            "recent": (requests.most_clicked(self.depth, before=2, after=1), self.depth),
            "own categories": (self.in_own_categories(requests), 3 * few),
            "next click": (requests.profile(1, None) @ self.follows, 2 * few),
            "neighbours": (self.neighbours.scores(requests, few), few),
            "vectors": (best_of_pool(likeness + closed, young, requests, few), few // 2),
            "newest": (best_of_pool(-age + closed, young, requests, few), few // 2),
        }
        return {name: top_k(eligible(s, requests), n) for name, (s, n) in proposals.items()}
