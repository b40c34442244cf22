"""What every click model shares, and the three that only count clicks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from helpers.clicklog.matrices import in_threads, table, top_lists, without
from helpers.clicklog.timeline import Requests, Timeline
from helpers.data.files import InputError


class Recommender:
    """A click model. Subclasses write `scores` and, if they learn anything, `fit`."""

    batch = 1024  # requests scored at a time
    threaded = False  # may several batches be scored at once?
    reads_articles = False  # does it use the articles' descriptions?

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            may_be_zero = name in ("seed", "learning_rate", "regularization")
            if isinstance(value, int | float) and not (value >= 0 if may_be_zero else value > 0):
                raise InputError(f"{name} must be {'0 or more' if may_be_zero else 'above 0'}.")

    def fit(self, train: Timeline, protocol: str = "at the cut") -> Self:
        """Learn from the training clicks. `protocol` names the kind of request that will come."""
        return self

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        """[requests, articles]: positive scores for the articles worth a place in a top k."""
        raise NotImplementedError

    def recommend(self, requests: Requests, k: int) -> np.ndarray:
        """[requests, k] article codes, best first, none seen before; -1 if the articles run out.

        Where the model has too little to say, as for a new reader, the most clicked articles of
        the last hour fill the list, then those of the last day, then those of all time.
        """
        if k < 1:
            raise InputError(f"A list needs at least one place, not k={k}.")
        lists = np.full((len(requests), k), -1)
        order = requests.time.argsort(kind="stable")  # requests close in time share their work

        def answer(start: int) -> None:
            rows = order[start : start + self.batch]
            batch = requests[rows]
            lists[rows] = top_lists(eligible(self.scores(batch, k), batch), k)

        list((in_threads if self.threaded else map)(answer, range(0, len(order), self.batch)))
        for hours in (1, 24, np.inf):
            short = order[lists[order, -1] < 0]
            for start in range(0, len(short), self.batch):
                rows = short[start : start + self.batch]
                lists[rows] = fill(lists[rows], requests[rows], hours)
        return lists


def eligible(scores: sparse.csr_array, requests: Requests) -> sparse.csr_array:
    """The scores without articles that the reader has seen or that are not candidates."""
    if requests.candidates is not None:
        scores = scores.copy()
        scores.data *= requests.candidates[scores.indices]
    return without(scores, requests.seen)


def fill(lists: np.ndarray, requests: Requests, hours: float) -> np.ndarray:
    """Continue short lists with the most clicked articles within so many hours."""
    k, taken = lists.shape[1], lists >= 0
    listed = table(taken.nonzero()[0], lists[taken], requests.shape)
    extra = top_lists(
        without(eligible(requests.most_clicked(k, hours, hours), requests), listed), k
    )
    place = np.arange(k) - taken.sum(axis=1, keepdims=True)
    return np.where(taken, lists, np.take_along_axis(extra, place.clip(0), axis=1))


def best_of_pool(
    scores: np.ndarray, pool: np.ndarray, requests: Requests, k: int
) -> sparse.csr_array:
    """Turn a batch's scores for a pool of articles, [requests, pool], into a sparse shortlist.

    Scores may have any sign; minus infinity rules an article out.
    """
    scores[requests.seen[:, pool].nonzero()] = -np.inf
    if requests.candidates is not None:
        scores[:, ~requests.candidates[pool]] = -np.inf
    bar = np.partition(scores, -k, axis=1)[:, [-k]] if k < len(pool) else -np.inf
    rows, columns = np.nonzero((scores >= bar) & (scores > -np.inf))
    return table(rows, pool[columns], requests.shape, positive(scores[rows, columns]))


def positive(scores: np.ndarray) -> np.ndarray:
    """Positive numbers in the same order. Unlike a sigmoid's, large ones stay distinct."""
    return np.exp(np.arcsinh(scores))


@dataclass
class Recent(Recommender):
    """The most clicked articles of the last `hours`."""

    hours: float = 1

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        return requests.most_clicked(k, before=self.hours)


class Crowd(Recommender):
    """What everybody is reading: clicks around the request, weighing less the further off."""

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        near, mid, far = (requests.most_clicked(k, h, h) / h**1.5 for h in (0.25, 1, 4))
        return near + mid + far


class Popular(Recommender):
    """The most clicked articles among all the clicks that a request may see."""

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        return requests.most_clicked(k, before=np.inf, after=np.inf)
