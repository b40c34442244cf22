"""Collaborative filtering: similar articles, similar readers, and a factorised table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from helpers.clicklog.base import Recommender, best_of_pool
from helpers.clicklog.matrices import cosine_neighbours, table, top_k, unit_rows, without
from helpers.clicklog.timeline import Requests, Timeline


@dataclass
class ItemKNN(Recommender):
    """Each of the reader's newest clicks votes for the articles most similar to it."""

    neighbours: int = 60
    history: int = 10
    half_life: float | None = 1.0  # hours; None weighs all clicks alike
    batch, threaded = 4096, True

    def fit(self, train: Timeline, protocol: str = "at the cut") -> Self:
        self.similar = cosine_neighbours(train.user_item().T.tocsr(), self.neighbours)
        return self

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        return requests.profile(self.history, self.half_life) @ self.similar


@dataclass
class UserKNN(Recommender):
    """The readers most similar to this one vote for the articles that they clicked."""

    neighbours: int = 200
    history: int = 10
    half_life: float | None = 1.0
    batch, threaded = 128, True  # a popular article makes thousands of readers similar

    def fit(self, train: Timeline, protocol: str = "at the cut") -> Self:
        self.clicked = train.user_item()  # [readers, articles]
        self.audience = unit_rows(self.clicked).T.tocsr()  # [articles, readers]
        return self

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        profile = unit_rows(requests.profile(self.history, self.half_life))
        similar = top_k(profile @ self.audience, self.neighbours + 1)  # [requests, readers]
        known = np.flatnonzero((requests.user >= 0) & (requests.user < similar.shape[1]))
        others = without(similar, table(known, requests.user[known], similar.shape))
        return top_k(others, self.neighbours) @ self.clicked


@dataclass
class ALS(Recommender):
    """implicit's alternating least squares: the user-item table as a product of two thin ones."""

    factors: int = 32
    regularization: float = 0.1
    confidence: float = 10.0  # how much more a click weighs than an empty cell
    iterations: int = 10
    seed: int = 0
    batch = 256

    def fit(self, train: Timeline, protocol: str = "at the cut") -> Self:
        from implicit.cpu.als import AlternatingLeastSquares

        self.pool, self.readers = np.unique(train.article), np.unique(train.user)
        with threadpool_limits(1, "blas"):  # implicit runs threads of its own
            self.model = AlternatingLeastSquares(
                self.factors,
                self.regularization,
                self.confidence,
                iterations=self.iterations,
                random_state=self.seed,
            )
            clicked = sparse.csr_matrix(train.user_item()[:, self.pool])
            self.model.fit(clicked, show_progress=False)
        return self

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        known = np.isin(requests.user, self.readers)
        scores = self.model.user_factors[requests.user * known] @ self.model.item_factors.T
        scores[~known] = -np.inf
        return best_of_pool(scores, self.pool, requests, k)
